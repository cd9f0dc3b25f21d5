#pragma once

// What the option table's rows do with the variables that other launchers read.

#include "launcher/plan/command_line.hpp"

namespace plait {

bool has_launch_variable_row(std::string_view name);

// Takes what the options left open from the job's environment, and notes the variables without effect.
// Returns the names of those that have changed how ranks are dealt to hosts.
std::vector<std::string> apply_launch_variables(CommandLine& line,
                                                std::span<const std::string> passed_over = {});

// For variables that only one of several programs has. A launch variable cannot take effect there.
void note_launch_variables(const Environment& variables, std::vector<std::string>& notes);

}  // namespace plait
