// The mpirun that a process starts for its spawns, if Plait's mpirun has not started the process. There is
// one for the life of the process. Any thread may call these.
#pragma once

#include <string>

namespace plait {

// The name of its socket. It is started if it does not run. `is_launched`: by another launcher.
std::string own_mpiruns_socket(bool is_launched);

// From now on, and until the next spawn, the process's exit waits for the spawned jobs and does not end them.
void let_spawned_jobs_finish();

}  // namespace plait
