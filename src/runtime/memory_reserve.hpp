#pragma once

namespace plait {

// A transport cannot refuse a frame, and an error needs a message, so some allocations must not fail. The
// library therefore holds a few megabytes that it never touches, and gives them up when `new` finds no
// memory. Its C++ library is its own, so the program's allocations see nothing of this.
//
// Takes what is missing of the reserve, if it can. While nothing is, this costs a few loads.
void fill_memory_reserve() noexcept;

}  // namespace plait
