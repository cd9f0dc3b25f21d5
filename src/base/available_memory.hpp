#pragma once

#include <cstdint>
#include <string>

namespace plait {

// How many more bytes this process can fill without being killed for it: what the host has free or can free,
// within the limits of the process's control groups. `root` stands before each path that is read.
std::uint64_t available_memory(const std::string& root = "");

}  // namespace plait
