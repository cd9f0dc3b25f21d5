#pragma once

#include "launcher/daemon/final_program.hpp"
#include "launcher/job_plan.hpp"

namespace plait {

// The variables that make the dynamic loader pick Plait's libraries in `library_folder` for a program that
// was linked to any MPI. LD_LIBRARY_PATH is enough for one that shows all that it will load. Any other
// command also gets the audit library, which no RPATH and no wrapper outranks.
Environment loader_variables(AbiChoice choice, const std::string& library_folder, const FinalProgram& command,
                             const Environment& environment);

}  // namespace plait
