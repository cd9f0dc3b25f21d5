#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <vector>

namespace plait {

// Runs a scheduler's query, with no shell, and gives what it prints. No value if it is missing or fails. If
// it outlasts `patience`, it is killed with its children, and Error is thrown.
std::optional<std::string> command_output(const std::vector<std::string>& command,
                                          std::chrono::seconds patience);

}  // namespace plait
