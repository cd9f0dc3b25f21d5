#pragma once

#include <cstddef>

#include "base/file_descriptor.hpp"

namespace plait {

// What `ulimit -f` allows.
std::size_t largest_memory();
// Zeroed memory with no name: it needs no /dev/shm, and goes when its last user does, however that ends.
FileDescriptor make_memory(std::size_t size);

}  // namespace plait
