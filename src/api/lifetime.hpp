// How the world model and the sessions share the process's World. Call these outside any Guard.
#pragma once

#include <optional>

namespace plait::api {

void begin_world_model(int thread_level);
// Returns the thread level that it provides. A session that asks for none gets the highest that costs the
// rest of the program nothing.
int begin_session(std::optional<int> thread_level);

void end_world_model();
void end_session();

}  // namespace plait::api
