#pragma once

#include <span>

#include "launcher/control/messages.hpp"

namespace plait {

// The srun commands that start a daemon on each of `hosts`, which index the job's. They lack the daemon's
// words.
std::vector<RemoteStart> slurm_steps(const JobPlan& job, std::span<const int> hosts);

}  // namespace plait
