#pragma once

#include <optional>
#include <string>
#include <vector>

namespace plait {

// Runs a scheduler's query, with no shell, and gives what it prints. No value if it is missing, fails, or
// falls silent for half a minute.
std::optional<std::string> command_output(const std::vector<std::string>& command);

}  // namespace plait
