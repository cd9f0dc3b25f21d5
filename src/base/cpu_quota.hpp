#pragma once

#include <limits>
#include <string>

namespace plait {

inline constexpr double no_cpu_quota = std::numeric_limits<double>::infinity();

// How many processors' worth of time this process's cgroup may use, such as 1.5: the least of its own limit
// and its parents'. Containers have such limits while they see every core. Tests give another `root`.
double cpu_quota(const std::string& root = "");

}  // namespace plait
