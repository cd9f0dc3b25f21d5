#pragma once

#include <mpi.h>

#include <new>

// Exports another name for the C function `target`. It is weak, so that a profiler can replace it. Only the
// assembler sees the name, which may be a macro of mpi.h.
#define PLAIT_ALIAS(name, target)                     \
  extern "C" [[gnu::visibility("default"), gnu::weak, \
               gnu::alias(#target)]] decltype(target) alias_##name __asm__(#name);

#define PLAIT_HANDLE_OBJECT(name, value) \
  extern "C" [[gnu::visibility("default")]] const MPI_Fint name = value;

// Declares a procedure whose address is null unless a profiling tool defines it.
#define PLAIT_OF_A_TOOL(name) extern "C" [[gnu::visibility("default"), gnu::weak]] void name();

// Begins the part of a wrapper that is written by hand, which returns the error code. It sees the arguments
// by the names in functions.txt, each as a pointer; NAME_length for each string; and `c_function`, which is
// MPI_Name or PMPI_Name. Any other function that it calls must be a PMPI_ one, so that no tool sees it.
#define PLAIT_FORTRAN(name) PLAIT_FORTRAN_##name

namespace plait::fortran {

using Procedure = void();

template <class Function>
Procedure* erased(Function* function) {
  return reinterpret_cast<Procedure*>(function);
}

// A string's hidden length. Older compilers pass 32 bits, and newer ones 64 in the same place.
using Length = unsigned;

// In mpi_f08, ierror is optional.
inline void give_code(MPI_Fint* ierror, int code) {
  if (ierror != nullptr) *ierror = code;
}

// For a wrapper that cannot convert its arguments. Calls the handler of `comm`, or of MPI_COMM_WORLD if that
// is null, and returns the code.
[[gnu::cold]] MPI_Fint report_no_memory(const MPI_Fint* comm);

#include "own_wrappers.inc"

}  // namespace plait::fortran
