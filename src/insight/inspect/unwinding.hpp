#pragma once

#include <sys/types.h>

#include <vector>

#include "insight/inspect/frame.hpp"

namespace plait::insight {

struct ThreadFrames {
  std::vector<Frame> frames;  // the innermost first
  std::string obstacle;       // why there are none, or why the outer ones may be missing
};

// The main thread comes first, and Plait's own are left out. The process notices nothing but a short pause.
std::vector<ThreadFrames> unwind_threads(pid_t process);

}  // namespace plait::insight
