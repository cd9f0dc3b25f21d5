#include "collectives/slot_copier.hpp"

#include <algorithm>

#include "base/clock.hpp"
#include "base/streaming_copy.hpp"

namespace plait::coll {

void SlotCopier::copy_long(std::byte* to, const std::byte* from, std::size_t bytes) {
  // Odd, lest they always fall on the same piece of a repeated call.
  constexpr unsigned copies_per_timing = 7;
  constexpr unsigned copies_per_trial = 9 * copies_per_timing;  // of the way that seems slower

  const bool streams = streaming_.challenger_leads() != (++copies_ % copies_per_trial == 0);
  const auto copy_now = streams ? streaming_copy : copy_bytes;
  if (copies_ % copies_per_timing != 0) return copy_now(to, from, bytes);
  const Instant start = Clock::now();
  copy_now(to, from, bytes);
  streaming_.record(streams, bytes, std::max(Clock::now() - start, Duration(1)));
}

}  // namespace plait::coll
