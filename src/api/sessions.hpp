// Sessions as arguments.
#pragma once

#include "api/entry.hpp"
#include "api/objects/session.hpp"

namespace plait::api {

// Inside a Guard. Throws unless the session is open.
Session& session_of(MPI_Session session);

// As engine_call, with the session's error handler.
int session_call(const char* function, MPI_Session session, FunctionRef<void> body);

}  // namespace plait::api
