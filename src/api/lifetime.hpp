// How the world model and the sessions share the process's World. Call these outside any Guard.
#pragma once

#include <optional>

namespace plait::api {

void begin_world_model(int thread_level);
// Returns the thread level that it provides. A session that asks for none gets the highest that costs the
// rest of the program nothing.
int begin_session(std::optional<int> thread_level);

// Lets any thread enter the engine from now on, for MPI_T. It cannot while another thread may be inside.
bool admit_threads_of_tools();

void end_world_model();
void end_session();

}  // namespace plait::api
