// The Fortran text that declares MPI's procedures and handle types to a compiler.
#pragma once

#include "api/generator/table.hpp"

namespace plait::generator {

// The interface bodies of `use mpi`.
std::string f90_interfaces(const Table& table);

// The generic interfaces of `use mpi_f08`. They import the handle types, the callbacks' abstract interfaces
// and c_ptr.
std::string f08_interfaces(const Table& table);

// The types, with their operators == and /=.
std::string handle_types();

}  // namespace plait::generator
