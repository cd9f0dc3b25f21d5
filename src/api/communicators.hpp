// Communicators, groups and info objects as arguments and results.
#pragma once

#include "api/handles.hpp"
#include "api/objects/communicator.hpp"

namespace plait::api {

inline Communicator& communicator_of(MPI_Comm comm, const char* argument = "comm") {
  return object<Communicator>(comm, argument);
}

inline const Group& group_of(MPI_Group group, const char* argument = "group") {
  return object<GroupObject>(group, argument).members;
}

// Null for MPI_INFO_NULL.
inline const Info* hints_of(MPI_Info info) {
  return info == MPI_INFO_NULL ? nullptr : &object<Info>(info, "info");
}

// MPI_IDENT and its kin.
int comparison_of(Likeness likeness);

// Inside a Guard, if it is a communicator's group.
MPI_Group hand_out_group(const Group& group, Ref<Session> session = {});
// The other way, inside a Guard: the members as that communicator would number them.
Group peers_in(const Comm& comm, MPI_Group group);
MPI_Info hand_out_info(InfoEntries entries);
// Inside a Guard. An empty `made` gives MPI_COMM_NULL; any other inherits its parent's error handler and
// session.
MPI_Comm hand_out_communicator(CommRef made, const Communicator& parent, const Info* hints = nullptr);

}  // namespace plait::api
