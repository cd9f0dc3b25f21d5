// Ties the profile, the hang reports and PLAIT_CHECK's last words to this process.
#pragma once

#include "insight/call_timer.hpp"

namespace plait::api {

// Null unless process.is_observed.
[[gnu::visibility("hidden")]] extern constinit insight::CallTimer* call_timer;

// For MPI_Init, inside a Guard.
void begin_observation(const insight::CallInspector& inspector, bool many_threads);
// For MPI_Finalize, outside any Guard: one before the ranks part, and one after.
void report_observations();
void end_observation();

// Adds what the program's request stands for, unless that is complete.
void add_wanted(const Request& request, insight::Wanted& wanted);
// Adds the sends that the program has buffered or freed.
void add_orphans(insight::Wanted& wanted);

}  // namespace plait::api
