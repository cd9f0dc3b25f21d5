#pragma once

// The threads and GPUs that PBS allots to each host.

#include <span>

#include "launcher/plan/schedulers/scheduler.hpp"

namespace plait {

// Whether some program would run with the OMP_NUM_THREADS that PBS sets, which is always equal to NCPUS.
bool has_pbs_thread_count(const JobPlan& job);

void allot_pbs_resources(std::span<HostPlan> hosts, const Grant& grant, CommandLine& line,
                         const Machine& machine);

// From Torque's PBS_GPUFILE, if there is one.
void allot_torque_gpus(std::span<HostPlan> hosts, const Environment& environment, const Machine& machine);

}  // namespace plait
