#pragma once

// An interpreter does not show which MPI it needs: a module brings that in later.

#include <optional>

#include "base/environment.hpp"

namespace plait {

// Whether the path is that of R or Rscript. Both start a script that puts the system's libraries first.
bool is_r(std::string_view path);

// The file of mpi4py or Rmpi that this interpreter would load. No value for another program, and where that
// cannot be told.
std::optional<std::string> mpi_module_of(const std::string& interpreter, const Environment& environment);

}  // namespace plait
