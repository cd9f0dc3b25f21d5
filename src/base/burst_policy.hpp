#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <utility>

#include "base/clock.hpp"

namespace plait {

// Which frames wait to share a system call. The first frame of a burst leaves at once, for its latency, and
// the following ones are held. A poll, a flush or a pause ends the burst. Right after a long burst the
// program is streaming, and the first frame is held too.
//
// `poll` counts the transport's polls. `now` gives the time, and is called only where that matters.
class BurstPolicy {
 public:
  static constexpr std::size_t most_held_bytes = 32 << 10;
  static constexpr std::size_t frames_of_long_burst = 16;
  static constexpr std::chrono::microseconds pause_that_ends_burst{50};
  static constexpr std::chrono::microseconds pause_that_ends_stream{200};

  explicit BurstPolicy(std::size_t most_held = most_held_bytes) : most_held_(most_held) {}

  // Whether to hold a new frame, which brings what is unsent to `unsent_bytes`.
  template <class Now>
  bool holds(bool is_first_unsent, std::size_t unsent_bytes, std::uint64_t poll, const Now& now) {
    if (unsent_bytes >= most_held_ || (is_first_unsent && begins_burst(poll, now))) return false;
    ++frames_held_;
    return true;
  }

  // Call it once a frame that was not held has left.
  void sent(std::uint64_t poll, Instant now) {
    poll_ = poll;
    last_sent_ = now;
  }

  template <class Now>
  void flushed(const Now& now) {
    last_sent_.reset();
    if (std::exchange(frames_held_, 0) >= frames_of_long_burst) long_burst_ended_ = now();
  }

 private:
  template <class Now>
  bool begins_burst(std::uint64_t poll, const Now& now) {
    if (poll == poll_ && last_sent_ && now() - *last_sent_ <= pause_that_ends_burst) return false;
    const std::optional<Instant> ended = std::exchange(long_burst_ended_, std::nullopt);
    return !ended || now() - *ended > pause_that_ends_stream;
  }

  std::size_t most_held_;
  std::uint64_t poll_ = 0;
  std::optional<Instant> last_sent_;
  std::size_t frames_held_ = 0;  // since the last flush
  std::optional<Instant> long_burst_ended_;
};

}  // namespace plait
