// The symbols under which Fortran programs call a function.
#pragma once

#include "api/generator/table.hpp"

namespace plait::generator {

// A folder of ../abi. Each has a Fortran library.
enum class Interface { standard, mpich, openmpi };

// Whether mpif.h and `use mpi` have this form.
inline bool is_in_f90(const Function& form) { return !form.traits.c_only && !form.is_large; }
inline bool is_in_f08(const Function& form) { return !form.traits.c_only && !form.traits.no_f08; }
inline bool has_ierror(const Function& form) { return form.result == nullptr && !form.traits.no_ierror; }
inline bool has_buffer(const Function& form) { return form.argument_of_kind("buffer") != nullptr; }

// Each procedure has a twin for profiling tools.
enum class Twin { mpi, pmpi };
inline std::string prefix_of(const Function& form, Twin twin) {
  return (twin == Twin::pmpi ? "P" : "") + form.prefix();
}

using Symbols = std::vector<std::string>;

// Of mpif.h and `use mpi`.
Symbols f90_symbols(const Function& form, Twin twin, Interface interface);
// Of `use mpi_f08`.
Symbols f08_symbols(const Function& form, Twin twin, Interface interface);
// Whether those pass each buffer's descriptor, and not its address.
bool passes_descriptors(const Function& form, Interface interface);

// The standard's name for the specific procedure in mpi_f08, as in MPI_Send_c_f08ts.
std::string specific_name(const Function& form, Twin twin);
// In Plait's own mpi_f08, a procedure with a buffer is BIND(C) under this name.
std::string binding_label(const Function& form, Twin twin);

}  // namespace plait::generator
