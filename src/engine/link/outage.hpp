#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>

#include "base/clock.hpp"

namespace plait {

// How long a rank has tried in vain to get through to a peer that it once reached.
class Outage {
 public:
  bool is_on() const { return is_on_; }
  Duration length() const { return length_; }

  // `stuck_at` says how far the traffic had come, if some is waiting. A rail that connects and then carries
  // nothing, as with a wrong MTU, has not ended the outage before.
  void begin(Instant now, std::optional<std::uint64_t> stuck_at) {
    const bool goes_on = stuck_at && stuck_at == stuck_at_ && now - counted_until_ < longest_fruitless_return;
    length_ = goes_on ? length_ + (now - counted_until_) : Duration();
    stuck_at_ = stuck_at;
    counted_until_ = now;
    is_on_ = true;
  }

  void count(Instant now) {
    length_ += std::min(now - counted_until_, longest_counted_gap);
    counted_until_ = now;
  }
  void excuse(Instant now) { counted_until_ = now; }
  void end() { is_on_ = false; }

 private:
  static constexpr Duration longest_fruitless_return = std::chrono::seconds(15);
  // A waiting rank counts more often. A longer gap is time in which it tried nothing.
  static constexpr Duration longest_counted_gap = std::chrono::milliseconds(250);

  bool is_on_ = false;
  Duration length_{};
  Instant counted_until_{};
  std::optional<std::uint64_t> stuck_at_;
};

}  // namespace plait
