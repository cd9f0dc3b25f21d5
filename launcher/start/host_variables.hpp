#pragma once

#include "base/environment.hpp"

namespace plait {

// Leaves out what an enclosing launcher has told one of its own ranks.
Environment without_rank_variables(Environment environment);
// Leaves out what is true of one host alone, such as its name and its GPUs.
Environment without_host_variables(Environment environment);
// Leaves out what srun would apply to the daemons, though it is meant for the job's tasks.
Environment without_slurm_task_variables(Environment environment);
// `under`, with every variable of `over` added or replaced.
Environment overlay(Environment under, const Environment& over);

}  // namespace plait
