#pragma once

#include <algorithm>

#include "base/clock.hpp"

namespace plait {

// How often a daemon sends a heartbeat. Both ends measure silence in ticks, not by the clock, so that a job
// that the scheduler has suspended does not wake up to find its hosts lost.
inline Duration tick_period(Duration host_timeout) {
  using namespace std::chrono_literals;
  return host_timeout == 0s ? 1s : std::clamp<Duration>(host_timeout / 10, 20ms, 1s);
}

// For how long no daemon may call before mpirun stops counting on the ssh tree.
inline Duration branch_timeout(Duration host_timeout) {
  using namespace std::chrono_literals;
  return host_timeout == 0s ? 9s : std::min<Duration>(host_timeout / 10, 9s);
}

// A timeout of zero is none.
inline bool has_run_out(Duration waited, Duration timeout) {
  return timeout != Duration() && waited >= timeout;
}

}  // namespace plait
