// The C text that the table stands for.
#pragma once

#include "api/generator/table.hpp"

namespace plait::generator {

// As in "int MPI_Barrier(MPI_Comm comm)".
std::string c_prototype(const Function& form);

// The installed headers mpi_prototypes.h and mpi_functions.h.
std::string c_prototypes(const Table& table);
std::string function_list(const Table& table);

// What PLAIT_API(Name) expands to, for each entry: its PMPI_ functions and their MPI_ aliases, and then the
// head of the one body that they all call.
std::string entry_points(const Table& table);

}  // namespace plait::generator
