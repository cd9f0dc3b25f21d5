#pragma once

#include <optional>
#include <string>
#include <vector>

#include "launcher/job_plan.hpp"

namespace plait {

using GpuList = std::vector<std::string>;  // indexes or UUIDs, as CUDA_VISIBLE_DEVICES takes them

// What the scheduler or the user allotted to this host. No value: nobody restricts it.
std::optional<GpuList> allotted_gpus(const HostPlan& host, const Environment& daemon_environment,
                                     const std::string& device_folder = "/dev");

// Every GPU whose device file in `device_folder` may be opened.
GpuList installed_gpus(const std::string& device_folder);

// `per_rank` GPUs for each rank. Ranks share, with a warning, when there are too few for all.
std::vector<GpuList> deal_gpus(const GpuList& gpus, int ranks, int per_rank,
                               std::vector<std::string>& warnings);

}  // namespace plait
