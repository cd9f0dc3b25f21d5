#pragma once

#include <optional>
#include <string>
#include <vector>

#include "launcher/job_plan.hpp"
#include "launcher/plan/host_list.hpp"

namespace plait {

// What the batch system granted to the job that mpirun runs in.
struct Grant {
  LauncherKind launcher = LauncherKind::local;
  HostList hosts;
};

std::optional<Grant> scheduler_grant(const Environment& environment);

// Whether each host learns of its own GPUs from the scheduler.
bool scheduler_deals_gpus(const Environment& environment);

// A line of Torque's PBS_GPUFILE, `<host>-gpu<index>`.
struct GrantedGpu {
  std::string host;
  std::string index;
};

std::vector<GrantedGpu> parse_gpu_file(std::string_view text, std::string_view path);
std::vector<GrantedGpu> granted_gpus(const Environment& environment);

}  // namespace plait
