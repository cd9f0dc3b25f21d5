#pragma once

#include <cstddef>

namespace plait {

// memcpy for long runs. On AMD's processors the C library's takes up to ten times as long, depending on the
// two addresses and on which core had the lines.
inline constexpr std::size_t least_cached_copy = 2048;
void cached_copy(std::byte* to, const std::byte* from, std::size_t size);

// memcpy whose stores go around the caches, and are ordered before all later ones. Taking a line back from a
// distant core costs several times more than writing it to memory.
void streaming_copy(std::byte* to, const std::byte* from, std::size_t size);

}  // namespace plait
