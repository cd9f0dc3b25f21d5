// What the modules of Plait and of the vendors hold, under any of their names.
#pragma once

#include <cstdint>
#include <cstring>

#include "api/fortran/symbols.hpp"

// As gfortran and Intel's compilers spell it.
#define PLAIT_MODULE_PROCEDURE(module, name, target) \
  PLAIT_ALIAS(__##module##_MOD_##name, target) PLAIT_ALIAS(module##_mp_##name##_, target)

// clang-format off
#define PLAIT_FOR_EACH_HANDLE(ACTION)                                                                \
  ACTION(comm) ACTION(datatype) ACTION(errhandler) ACTION(file) ACTION(group) ACTION(info) ACTION(message) \
  ACTION(op) ACTION(request) ACTION(session) ACTION(win)
// clang-format on

extern "C" MPI_Fint fortran_handles_equal(const MPI_Fint* a, const MPI_Fint* b) { return *a == *b; }
extern "C" MPI_Fint fortran_handles_differ(const MPI_Fint* a, const MPI_Fint* b) { return *a != *b; }

// The vendors' MPI_Sizeof is generic, with a procedure for each type and rank. All are aliases of these.
#define PLAIT_SIZEOF(bytes)                                                         \
  extern "C" void fortran_sizeof_##bytes(void*, MPI_Fint* size, MPI_Fint* ierror) { \
    *size = bytes;                                                                  \
    plait::fortran::give_code(ierror, MPI_SUCCESS);                                 \
  }

PLAIT_SIZEOF(1)
PLAIT_SIZEOF(2)
PLAIT_SIZEOF(4)
PLAIT_SIZEOF(8)
PLAIT_SIZEOF(16)
PLAIT_SIZEOF(32)

namespace plait::fortran {

// gfortran's table of a derived type, which a program imports if it puts a value in a CLASS(*).
struct TypeTable {
  // Of "module_Type".
  static constexpr int hash_of(const char* name) noexcept {
    std::uint32_t hash = 0;
    for (; *name != '\0'; ++name) hash = hash * 65599 + *name;
    return int(hash % 100'000'000);
  }

  int hash;
  std::size_t size;
  const TypeTable* parent;
  const void* initial_value;
  void (*copy)(const void* from, void* to);
  Procedure* finalize = nullptr;
  Procedure* deallocate = nullptr;
};

template <class Value>
void copy_value(const void* from, void* to) {
  std::memcpy(to, from, sizeof(Value));
}

}  // namespace plait::fortran

// NOLINTBEGIN(bugprone-macro-parentheses): Value is a type
#define PLAIT_MODULE_TYPE(module, name, Value)                                                               \
  extern "C" [[gnu::visibility("default")]] const Value __##module##_MOD___def_init_##module##_Mpi_##name{}; \
  extern "C" [[gnu::visibility(                                                                              \
      "default")]] const plait::fortran::TypeTable __##module##_MOD___vtab_##module##_Mpi_##name{            \
      plait::fortran::TypeTable::hash_of(#module "_Mpi_" #name), sizeof(Value), nullptr,                     \
      &__##module##_MOD___def_init_##module##_Mpi_##name, plait::fortran::copy_value<Value>};
// NOLINTEND(bugprone-macro-parentheses)
