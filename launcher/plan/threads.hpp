#pragma once

#include "launcher/plan/command_line.hpp"

namespace plait {

// Works out how many threads the ranks will run. The job must have its programs and its environment.
void plan_threads(CommandLine& line);

}  // namespace plait
