#pragma once

#include <cstddef>
#include <cstring>

#include "base/streaming_copy.hpp"

namespace plait {

// memcpy that spares the call for one to four words, and accepts null with a size of 0.
[[gnu::always_inline]] inline void copy_bytes(std::byte* to, const std::byte* from, std::size_t size) {
  if (size - 8 <= 8) {
    std::memcpy(to, from, 8);
    std::memcpy(to + size - 8, from + size - 8, 8);
  } else if (size - 16 <= 16) {
    std::memcpy(to, from, 16);
    std::memcpy(to + size - 16, from + size - 16, 16);
  } else if (size >= least_cached_copy) {
    cached_copy(to, from, size);
  } else if (size != 0) {
    std::memcpy(to, from, size);
  }
}

}  // namespace plait
