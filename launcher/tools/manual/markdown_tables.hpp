#pragma once

// The option table as the tables of docs/migrating.md.

#include <string>

namespace plait {

std::string options_as_markdown();
std::string variables_as_markdown();
std::string mpirun_rsh_as_markdown();

}  // namespace plait
