#pragma once

// Intel MPI's and PALS's ways to bind ranks. Each throws on a value that it cannot read.

#include "launcher/plan/options/groups.hpp"

namespace plait {

// I_MPI_PIN_DOMAIN, I_MPI_PIN_ORDER and I_MPI_PIN_CELL, of which each also reads the other two.
void set_pin_domain(Line line, Use use);
// I_MPI_PIN_PROCESSOR_LIST
void set_pin_list(Line line, Use use);
// -binding, which holds the same as `domain=omp;order=compact`.
void set_intel_binding(Line line, Use use);
// --cpu-bind
void set_cpu_bind(Line line, Use use);

}  // namespace plait
