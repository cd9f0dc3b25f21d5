// The C++ functions that a Fortran program calls.
#pragma once

#include "api/generator/fortran_symbols.hpp"

namespace plait::generator {

// For each function, a wrapper that converts its arguments and calls C, and the entry points that lead to it.
std::string fortran_wrappers(const Table& table, Interface interface);
// Declares the functions that are written by hand, and defines what PLAIT_FORTRAN(Name) expands to.
std::string own_wrapper_heads(const Table& table);

}  // namespace plait::generator
