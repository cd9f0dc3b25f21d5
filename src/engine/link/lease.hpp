#pragma once

#include <atomic>

#include "base/clock.hpp"

namespace plait {

// A task that one rank of a host does for all. Unlike a lock, it runs out, so a stopped rank holds up nobody.
class Lease {
 public:
  bool take(Instant now, Duration length) {
    Instant end = end_;
    return end <= now && end_.compare_exchange_strong(end, now + length);
  }
  void renew(Instant now, Duration length) { end_ = now + length; }
  void release() { end_ = Instant(); }

 private:
  static_assert(std::atomic<Instant>::is_always_lock_free);

  std::atomic<Instant> end_;
};

}  // namespace plait
