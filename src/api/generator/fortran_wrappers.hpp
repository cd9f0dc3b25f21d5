// The C++ functions that a Fortran program calls.
#pragma once

#include "api/generator/table.hpp"

namespace plait::generator {

// Whether mpif.h and `use mpi` have this form.
inline bool is_in_f90(const Function& form) { return !form.traits.c_only && !form.is_large; }
inline bool has_ierror(const Function& form) { return form.result == nullptr && !form.traits.no_ierror; }

// Each wrapper that converts its arguments and calls C, under all of its spellings.
std::string fortran_wrappers(const Table& table);
// What PLAIT_FORTRAN(Name) expands to, for each of the others: its spellings, and the head of its definition.
std::string own_wrapper_heads(const Table& table);

}  // namespace plait::generator
