#pragma once

#include <string_view>

namespace plait {

// Set in a job's environment if mpirun is to log in to every host itself. No rank sees it.
inline constexpr std::string_view no_ssh_tree_variable = "PLAIT_JOB_NO_SSH_TREE";

}  // namespace plait
