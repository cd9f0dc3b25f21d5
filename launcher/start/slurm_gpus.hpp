#pragma once

#include "base/environment.hpp"

namespace plait {

using GpuCounts = std::map<std::string, int>;  // by node name

// A step inherits the job's way of asking for GPUs. Under --gpus it then wants the whole job's on its own
// nodes, and under --gpus-per-task a daemon gets one task's. Only for such jobs, this asks scontrol how many
// each node has, so that the step can ask for just those. Otherwise it gives none. `het_group` is -1 in an
// ordinary job.
GpuCounts uneven_gpu_counts(const Environment& environment, int het_group);

// From the text of `scontrol --details show job`.
GpuCounts parse_gpu_counts(std::string_view details);

}  // namespace plait
