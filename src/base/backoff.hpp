#pragma once

#include <algorithm>
#include <utility>

#include "base/clock.hpp"

namespace plait {

// The delays between attempts: each is twice the one before, up to a limit.
class Backoff {
 public:
  constexpr Backoff(Duration first, Duration longest)
      : first_(std::min(first, longest)), longest_(longest), delay_(first_) {}

  Duration next() { return std::exchange(delay_, delay_ < longest_ / 2 ? 2 * delay_ : longest_); }
  void reset() { delay_ = first_; }

 private:
  Duration first_;
  Duration longest_;
  Duration delay_;
};

}  // namespace plait
