#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/file_descriptor.hpp"

namespace plait {

// A channel to a child. Both ends are close-on-exec, and only ours is non-blocking.
struct ChildChannel {
  FileDescriptor ours;
  FileDescriptor theirs;
};

ChildChannel pipe_from_child();
ChildChannel pipe_to_child();
ChildChannel socket_to_child(int type);

// For a fork that will not exec: closes all that an exec would, except `kept`.
void close_own_descriptors(int kept);
std::vector<int> open_descriptors();

inline constexpr std::size_t largest_read = 64 << 10;

// One read. Empty if nothing is there yet; no value at the end, or on an error.
std::optional<std::string> read_some(int fd);

}  // namespace plait
