#pragma once

#include <sys/types.h>

#include "base/settings.hpp"
#include "launcher/plan/command_line.hpp"

namespace plait {

// Runs the job, and all that it spawns, to their ends, and returns mpirun's exit status. `line` is as
// plan_job has left it. With an `owner`, that process takes the job's place.
int supervise(const JobPlan& job, CommandLine line, const Settings& settings,
              std::optional<pid_t> owner = {});

}  // namespace plait
