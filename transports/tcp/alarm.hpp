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
  void ring_now() { set(Instant(Duration(1))); }
  bool take_ring();

 private:
  void set(Instant time);

  Watched timer_;
  Instant set_for_ = Instant::max();
  bool rang_ = false;
};

}  // namespace plait::tcp
