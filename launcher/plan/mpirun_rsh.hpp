#pragma once

#include "launcher/plan/option_reader.hpp"

namespace plait {

// MVAPICH's command line: mpirun_rsh [OPTION...] [HOST...] [NAME=VALUE...] PROGRAM [ARGUMENT...]
void parse_mpirun_rsh(CommandLine& line, Arguments rest);

}  // namespace plait
