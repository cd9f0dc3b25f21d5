#pragma once

#include <string_view>

namespace plait {

// How many hosts mpirun, and then each of those, logs in to.
inline constexpr int ssh_tree_width = 32;

// Set in a job's environment if mpirun is to log in to every host itself. No rank sees it.
inline constexpr std::string_view no_ssh_tree_variable = "PLAIT_JOB_NO_SSH_TREE";

}  // namespace plait
