#pragma once

#include <algorithm>

#include "base/settings.hpp"
#include "base/text.hpp"

namespace plait {

// How long a host that has ranks may be silent. Where faults are tolerated, the default lets the news of
// their deaths come before the survivors' own links to them give up.
inline Duration silence_limit(const Settings& settings, const Environment& environment,
                              bool tolerates_faults) {
  const auto chosen = environment.find("PLAIT_HOST_TIMEOUT");
  const bool is_chosen = chosen != environment.end() && !trim(chosen->second).empty();
  return tolerates_faults && !is_chosen ? std::chrono::seconds(30) : settings.host_timeout;
}

// Where faults are tolerated, a daemon kills its ranks if no heartbeat that it has sent within the limit is
// answered. So it has begun to when mpirun's limit runs out, give or take two ticks. mpirun then waits this
// much longer before it tells anyone that they are dead.
inline Duration margin_after_silence(Duration limit) { return limit / 3 + std::chrono::seconds(1); }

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
