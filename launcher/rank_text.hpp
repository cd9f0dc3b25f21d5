#pragma once

#include "launcher/job_plan.hpp"

namespace plait {

// "rank 3 on node7", or for a spawned job "rank 3 of job 2 on node7".
std::string name_rank(int job, int rank, std::string_view host);

// The line that --dry-run and --report-bindings print for one rank.
std::string describe_placement(int job, const HostPlan& host, std::size_t local_rank,
                               const HostResources& resources);

}  // namespace plait
