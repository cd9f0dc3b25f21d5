#pragma once

#include "launcher/plan/command_line.hpp"

namespace plait {

// Works out how many threads the ranks will run. The job must have its programs and its environment.
void plan_threads(CommandLine& line);

// The threads of each rank on one host.
struct ThreadShare {
  int threads = 0;          // 0: the scheduler has no say
  bool is_divided = false;  // from PBS's count for a whole chunk
};

// `environment` is the job's on that host.
ThreadShare share_threads(const HostPlan& host, const Environment& environment);

}  // namespace plait
