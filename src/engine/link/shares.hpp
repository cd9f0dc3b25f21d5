// How the rails to one peer divide a transfer among them.
#pragma once

#include <cstddef>
#include <span>

#include "engine/link/rail_state.hpp"

namespace plait {

// The size of the next chunk that `rail` should take out of `remaining` bytes, so that all of `rails` finish
// together. It is 0 if the others would finish as soon without it, or if its rate is not known yet. What
// is too little to divide goes to `favourite`, or if that is null, to the fastest.
std::size_t next_chunk_size(std::span<RailState* const> rails, const RailState& rail,
                            const RailState* favourite, std::size_t remaining, Instant now);

// Of the chunks that measure a rail, whether they are probes or carry data.
inline constexpr std::size_t probe_size = 128 << 10;

}  // namespace plait
