#pragma once

#include "api/collective_call.hpp"
#include "api/communicators.hpp"
#include "api/objects/arguments.hpp"
#include "api/objects/process.hpp"
#include "api/objects/world.hpp"
#include "collectives/construction.hpp"

namespace plait::api {

// Runs one of the functions of collectives/construction.hpp on `parent`, inside a Guard.
template <class Function, class... Arguments>
void construct(MPI_Comm* result, const Communicator& parent, const Info* hints, Function function,
               const Arguments&... arguments) {
  MPI_Comm& handle = required(result, "the new communicator");
  handle = MPI_COMM_NULL;
  CommRef made;
  process.world->collectives.run(*process.driver, *parent.core, parent.on_failure(), function, arguments...,
                                 &made);
  handle = hand_out_communicator(std::move(made), parent, hints);
}

}  // namespace plait::api
