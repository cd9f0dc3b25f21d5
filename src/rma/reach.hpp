// Which addresses a buffer touches. Here a buffer's base is a number: an offset into a window.
#pragma once

#include <functional>
#include <optional>

#include "datatype/layout.hpp"

namespace plait::rma {

inline Count offset_of(const Buffer& buffer) { return reinterpret_cast<std::intptr_t>(buffer.base); }

// The same data, in a window that begins at `base`.
inline Buffer placed_at(const std::byte* base, const Buffer& buffer) {
  return {Layout::displaced(base, offset_of(buffer)), buffer.bytes, buffer.layout};
}

// From the lowest byte of a buffer that is not empty to its highest. Nothing if that passes 63 bits.
std::optional<Bounds> reach_of(const Buffer& buffer);

// Whether the test holds for each run of bytes in each item that the buffer begins. It must have a reach.
bool holds_for_all_runs(const Buffer& buffer, const std::function<bool(Bounds)>& test);

}  // namespace plait::rma
