#pragma once

#include <sched.h>

#include "base/clock.hpp"
#include "base/processor.hpp"

namespace plait {

// Paces a waiting thread: it spins, then yields, and at last says that it is time to sleep.
class WaitBackoff {
 public:
  // Under a CPU quota a yield costs as much as a spin, and takes that time from the ranks that have work.
  WaitBackoff(bool crowded, bool short_of_quota)
      : crowded_(crowded), short_of_quota_(short_of_quota), core_is_shared_(crowded) {}

  // A wait begins, or something has moved.
  void renew() {
    idle_polls_ = 0;
    yields_ = core_is_shared_;
  }

  // A copy that was made for other conditions has nothing to teach.
  void learn_from(const WaitBackoff& copy) {
    if (copy.crowded_ == crowded_ && copy.short_of_quota_ == short_of_quota_) *this = copy;
  }

  bool yields() const { return yields_; }

  // Call it after each poll that moved nothing. False means to sleep.
  bool pause() {
    if (yields_) return !short_of_quota_ && (crowded_ ? yield() : yield_and_time_it());
    relax();
    if (++idle_polls_ % polls_per_look == 0) look_at_clock();
    return true;
  }

 private:
  static constexpr unsigned polls_per_look = 32;
  static constexpr unsigned yields_per_look = 8;
  static constexpr Duration spinning = std::chrono::microseconds(100);
  static constexpr Duration spinning_under_quota = std::chrono::microseconds(20);  // about a sleep's cost
  static constexpr Duration yielding = std::chrono::milliseconds(4);
  // A yield that takes this long has let another thread run.
  static constexpr Duration context_switch = std::chrono::microseconds(5);

  void look_at_clock() {
    const Instant now = Clock::now();
    if (idle_polls_ == polls_per_look) idle_since_ = now;
    yields_ = now - idle_since_ > (short_of_quota_ ? spinning_under_quota : spinning);
  }

  // Each switch leaves the caches cold, so even reading the clock is costly.
  bool yield() {
    sched_yield();
    if (++idle_polls_ % yields_per_look != 0) return true;
    const Instant now = Clock::now();
    if (idle_polls_ == yields_per_look) idle_since_ = now;
    return now - idle_since_ < yielding;
  }

  // Jobs and containers share cores without knowing it. Spinning then only keeps the peer from running.
  bool yield_and_time_it() {
    const Instant before = Clock::now();
    if (idle_polls_++ == 0) idle_since_ = before;
    sched_yield();
    slow_yields_ = Clock::now() - before > context_switch ? slow_yields_ + 1 : 0;
    core_is_shared_ = slow_yields_ >= 2;
    return before - idle_since_ < yielding;
  }

  bool crowded_;
  bool short_of_quota_;
  bool core_is_shared_;
  bool yields_ = false;
  unsigned idle_polls_ = 0;
  std::uint64_t slow_yields_ = 0;
  Instant idle_since_{};
};

}  // namespace plait
