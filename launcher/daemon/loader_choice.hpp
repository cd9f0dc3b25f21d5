#pragma once

#include "launcher/job_plan.hpp"

namespace plait {

// The variables that make the dynamic loader pick Plait's libraries in `library_folder` for a program that
// was linked to any MPI. LD_LIBRARY_PATH does it, also behind a wrapper, unless an RPATH is in the way.
// LD_PRELOAD beats that, but also goes before profiling libraries, so it is used only where it is needed.
Environment loader_variables(AbiChoice choice, const std::string& library_folder, const Program& program,
                             const Environment& environment, const std::string& directory);

}  // namespace plait
