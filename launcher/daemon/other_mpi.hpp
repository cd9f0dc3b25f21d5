#pragma once

// Finds the ranks that cannot reach Plait. Each gets a warning and no failure: the program may never start
// MPI, and a job that has worked keeps its status.

#include "launcher/control/messages.hpp"
#include "launcher/daemon/final_program.hpp"

namespace plait {

// For a command that the audit library cannot help. `rank` is the name of one that runs it.
std::optional<message::Warning> warning_of_command(const FinalProgram& command,
                                                   const std::string& library_folder, std::string_view rank);

// For a library or program that a rank has loaded, as the audit library has seen.
std::optional<message::Warning> warning_of_file(const std::string& path, std::string_view rank);

// For one that holds another MPI, and that the audit library has not seen.
message::Warning warning_of_unaudited_file(const std::string& path, std::string_view rank);

}  // namespace plait
