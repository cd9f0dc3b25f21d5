// The Fortran text that declares MPI to a compiler.
#pragma once

#include "api/generator/table.hpp"

namespace plait::generator {

// The interface bodies of `use mpi`.
std::string f90_interfaces(const Table& table);

// The interface bodies of the specific procedures of `use mpi_f08`, with buffers as descriptors. They import
// the handle types, the callbacks' abstract interfaces and c_ptr.
std::string f08_interfaces(const Table& table);

// Declares the handles, sizes and enumerators of the C header.
std::string fortran_constants(std::string_view mpi_h);

}  // namespace plait::generator
