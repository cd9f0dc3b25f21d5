#pragma once

#include "launcher/plan/machine.hpp"

namespace plait {

// Moves the job and the notes out of `line`. What is left there is for mpirun itself to do.
// Throws Error, with the cause and the remedy, on bad input.
Invocation plan_job(CommandLine& line, const Machine& machine);

}  // namespace plait
