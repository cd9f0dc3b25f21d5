// The collectives that make communicators. Collectives::run runs them on the parent, and `made` stays empty
// where MPI gives MPI_COMM_NULL. Attributes, names, info and error handlers are the caller's business.
#pragma once

#include <optional>
#include <vector>

#include "collectives/task.hpp"
#include "comm/comm.hpp"

namespace plait::coll {

// `copy` comes from Communicators::make_like, so that MPI_Comm_idup has its handle at once.
Task duplicate(Call& call, const CommRef& copy);

// No color is MPI_UNDEFINED. For MPI_Comm_split_type the color is Job::host_of or Job::package_of.
Task split(Call& call, std::optional<int> color, int key, CommRef* made);
// Ranks may give different groups, if these are disjoint.
Task create(Call& call, const Group& group, CommRef* made);
// Only the members of `group` take part.
Task create_group(Call& call, const Group& group, int tag, CommRef* made);

// The same, where the call's communicator only lends its context, and need not hold the group.
Task create_from_group(Call& call, const Group& group, int tag, CommRef* made);
// `bridge` and `remote_leader` matter only on `local_leader`.
Task create_intercomm(Call& call, int local_leader, const Comm* bridge, int remote_leader, int tag,
                      CommRef* made);
// The same for a subgroup that has no communicator. Only its ranks call, the call's communicator lends its
// context, and `remote_leader` is a peer.
Task join_groups(Call& call, const Group& local, int local_leader, int remote_leader, int tag, CommRef* made);
Task merge_intercomm(Call& call, bool high, CommRef* made);

// MPI_Cart_create, MPI_Graph_create and MPI_Dist_graph_create_adjacent. Ranks are never reordered.
Task create_with_topology(Call& call, const Topology& topology, CommRef* made);
// MPI_Cart_sub.
Task slice_grid(Call& call, const std::vector<int>& keep, CommRef* made);

struct Edge {
  int source;
  int destination;
  int weight;
};
// MPI_Dist_graph_create: any rank may name any edge.
Task create_from_edges(Call& call, const std::vector<Edge>& edges, bool weighted, CommRef* made);

}  // namespace plait::coll
