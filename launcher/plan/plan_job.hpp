#pragma once

#include "launcher/plan/machine.hpp"

namespace plait {

// Moves the job and the notes out of `line`. What is left there is for mpirun itself to do.
Invocation plan_job(CommandLine& line, const Machine& machine);

}  // namespace plait
