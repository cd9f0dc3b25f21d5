#pragma once

#include "api/objects/communicator.hpp"
#include "collectives/collectives.hpp"

namespace plait::api {

// Runs a collective in the given form, inside a Guard. Returns its request, or null for the blocking form.
// run_collective.cpp instantiates it once for all binary interfaces.
template <class... Parameters>
Request* launch(coll::Form form, Communicator& comm, coll::Task (*function)(coll::Call&, Parameters...),
                std::type_identity_t<Parameters>... arguments);

// In place of a collective that has not been launched.
[[gnu::cold]] void decline_for_want_of_memory(Comm& comm, coll::Form form);

}  // namespace plait::api
