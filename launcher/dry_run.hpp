#pragma once

#include "base/settings.hpp"
#include "launcher/job_plan.hpp"

namespace plait {

struct DryRun {
  std::vector<std::string> lines;
  std::vector<std::string> warnings;
};

// A line for each rank, and further lines only for what differs from a plain job on this host. `inherited` is
// the environment that mpirun was started with.
DryRun describe_job(const JobPlan& job, const Settings& settings, const Environment& inherited);

}  // namespace plait
