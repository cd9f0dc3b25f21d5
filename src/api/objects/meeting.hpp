// How a communicator meets a group of another job, and parts from it. All of it runs inside a Guard.
#pragma once

#include "api/objects/communicator.hpp"
#include "joining/lines.hpp"

namespace plait::api {

// Gives the intercommunicator. Only the root calls `open_line`. If that throws, all ranks do.
CommRef meet(const Communicator& local, int root, FunctionRef<joining::Line> open_line);
// For MPI_Init in a spawned job; else empty.
CommRef meet_parents(const Communicator& world);

// The collective part of MPI_Comm_disconnect. If all members of the communicator's domain are about to let
// go of it, the result lasts until this rank has left.
std::weak_ptr<const void> prepare_to_disconnect(const Communicator& comm);

}  // namespace plait::api
