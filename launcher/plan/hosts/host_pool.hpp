#pragma once

#include <optional>
#include <vector>

#include "launcher/job_plan.hpp"

namespace plait {

// A host on which spawned ranks may run.
struct PoolHost {
  HostPlan plan;  // with no ranks
  int slots = 0;
  std::optional<int> most_ranks;
  bool has_stated_slots = true;  // by the user or a scheduler; otherwise they are only a guess
  bool is_offered = true;        // to a spawn that names no hosts
};

using HostPool = std::vector<PoolHost>;

}  // namespace plait
