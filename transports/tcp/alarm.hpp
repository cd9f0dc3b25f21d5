#pragma once

#include "base/clock.hpp"
#include "base/poller.hpp"

namespace plait::tcp {

// Rings once, at the earliest time asked for. Whoever needs a later time asks again when it has rung.
class Alarm {
 public:
  explicit Alarm(Poller& poller);

  // Rounds up a little, so that many peers share a wake-up.
  void ring_by(Instant time);
  void ring_now() { set(due_ = Instant(Duration(1))); }
  // For the paths alone. They are few, and should not make every peer tick.
  void wake_by(Instant time);

  // Whether the timer has run out for any of these. Then `take_due` must follow, which tells if it has rung.
  bool take_wake_up();
  bool take_due(Instant now);

 private:
  void set(Instant time);

  Watched timer_;
  Instant set_for_ = Instant::max();
  Instant due_ = Instant::max();
  bool rang_ = false;
};

}  // namespace plait::tcp
