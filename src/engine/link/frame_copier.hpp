#pragma once

#include <array>
#include <span>

#include "base/tuner.hpp"
#include "datatype/buffer.hpp"
#include "engine/job.hpp"
#include "engine/link/frames.hpp"

namespace plait {

// Copies payloads into one peer's frames and out of them. With shared memory, the kind of store decides the
// speed.
class FrameCopier {
 public:
  // Shorter copies are not worth two looks at the clock.
  static constexpr std::size_t least_timed_copy = 16 << 10;

  explicit FrameCopier(const Job& job);

  // `is_in_place`: the peer reads `room` itself.
  void fill(std::span<std::byte> room, const Buffer& data, std::size_t offset, bool is_in_place);
  void empty(Frame payload, const Buffer& buffer, std::size_t offset);
  // Whether `fill` now prefers stores that go around the caches, for dense data.
  bool streams() const { return streaming_[1].challenger_leads(); }

  // Its challenger reads the peer's memory, and its favourite empties the ring.
  Tuner& direct_copy() { return direct_copy_; }
  bool prefers_direct_copy() const {
    return !direct_copy_.has_timed_favourite() || direct_copy_.challenger_leads();
  }

 private:
  // Such a message would not stay in the cache.
  static constexpr std::size_t least_long_message = 4 << 20;

  template <class Copy>
  void time(Tuner& tuner, bool by_challenger, std::size_t bytes, const Copy& copy) const;
  bool is_timing_due();

  const Job& job_;
  Tuner direct_copy_;
  // For data with gaps, and dense data. Streaming stores win where the reader's core shares no cache.
  std::array<Tuner, 2> streaming_;
  // After streaming stores a ring's lines are in memory, wherever the reader is. So a trial of plain stores
  // first leaves these bytes in the caches, and times them when the ring comes round.
  std::span<std::byte> primed_;
  unsigned copies_ = 0;
};

}  // namespace plait
