// Ties the profile, the hang reports and PLAIT_CHECK's last words to this process.
#pragma once

#include "insight/call_timer.hpp"

namespace plait::api {

// Null unless this rank is profiled.
[[gnu::visibility("hidden")]] extern constinit insight::CallTimer* call_timer;

// Inside a Guard. Only the world model's profile covers all ranks, since only they all end together.
void begin_observation(const insight::CallInspector& inspector, bool for_world_model);
// Inside a Guard, before the ranks part. It ends the profile.
void report_observations();
void end_observation();

// Adds what the program's request stands for, unless that is complete.
void add_wanted(const Request& request, insight::Wanted& wanted);
// Adds the sends that the program has buffered or freed.
void add_orphans(insight::Wanted& wanted);

}  // namespace plait::api
