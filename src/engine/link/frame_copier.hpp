#pragma once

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

  explicit FrameCopier(const Job& job) : job_(job) {}

  // `is_in_place`: the peer reads `room` itself.
  void fill(std::span<std::byte> room, const Buffer& data, std::size_t offset, bool is_in_place);
  void empty(Frame payload, const Buffer& buffer, std::size_t offset);

  // Its challenger reads the peer's memory, which copies a byte once. One in a ring is copied twice, and only
  // the cheaper copy, out of the ring, is timed.
  Tuner direct_copy{2.5};

 private:
  const Job& job_;
  // Streaming stores leave the reader a trip to memory, which only a pipeline hides. There they
  // are favoured, since their speed does not depend on how far apart the cores are.
  Tuner streaming_of_messages_{0.6};
  Tuner streaming_of_pieces_{1.3};
};

}  // namespace plait
