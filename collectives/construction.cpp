#include "collectives/construction.hpp"

#include <algorithm>
#include <climits>
#include <numeric>

#include "collectives/joining.hpp"
#include "collectives/operations.hpp"
#include "collectives/patterns.hpp"

namespace plait::coll {
namespace {

template <class T>
Buffer bytes_in(const T& value) {
  return Buffer::dense(&value, sizeof value);
}

template <class T>
Buffer bytes_in(const std::vector<T>& values) {
  return Buffer::dense(values.data(), values.size() * sizeof(T));
}

// A rank that has lost count would never meet these peers under the tag again, and they would wait for ever.
[[noreturn]] void fail_for_lost_count(const Call& call, const Group& group, int remote_leader) {
  const auto give_up = [&call](int peer) {
    if (peer != call.job().rank()) call.engine.peers().give_up_for_want_of_memory(peer);
  };
  for (int rank = 0; rank < group.size(); ++rank) give_up(group.job_rank(rank));
  give_up(remote_leader);
  throw std::bad_alloc();
}

// The constructors that have no parent are those with negative tags.
Context context_for(const Comm& parent, Traffic traffic, int tag) {
  return parent.context(tag < 0 ? Traffic::from_groups : traffic);
}

// For the leader of `group`. `remote` is the other leader, as a peer.
void open_bridge(Call& call, const Group& group, const Comm& over, int remote, int tag) {
  const Context context = context_for(over, Traffic::bridging, tag);
  const std::optional<int> own_tag = call.collectives.tag_uses().take_for_pair(context, tag, remote);
  if (!own_tag) fail_for_lost_count(call, group, remote);
  call.bridge = {context, *own_tag, remote};
}

// As enter_construction, where only `group` takes part.
template <class Body>
Task enter_subgroup(Call& call, const Group& group, int tag, const Body& body) {
  if (!group.contains(call.job().rank())) return {};
  call.context = context_for(call.comm, Traffic::group_creation, tag);
  const std::optional<int> own_tag = call.collectives.tag_uses().take_for_group(call.context, tag, group);
  if (!own_tag)
    fail_for_lost_count(call, group, call.bridge ? call.bridge->remote_leader : call.job().rank());
  call.tag = *own_tag;
  call.subgroup = &group;
  call.may_share_memory = false;
  call.on_failure = OnFailure::carry_on;  // the handler may not be the parent's
  call.abort_if_revoked();
  return call.is_aborted ? Task() : body();
}

Task share_context(Team team, Context* context) {
  if (team.rank == 0) *context = team.call.collectives.communicators().new_context();
  co_await bcast_in(team, bytes_in(*context), 0);
}

CommRef make_comm(Call& call, Context context, Group group, const Group* remote = nullptr) {
  if (call.failure || !group.contains(call.job().rank()) || (remote != nullptr && remote->size() == 0))
    return {};
  CommRef comm = call.collectives.communicators().make(std::move(group), remote);
  comm->set_context(context);
  return comm;
}

void check_is_subgroup(const Group& group, const Comm& parent) {
  for (int rank = 0; rank < group.size(); ++rank) {
    if (parent.group().contains(group.job_rank(rank))) continue;
    fail(ErrorClass::group, "the group holds rank {} of the job, which is not in the communicator",
         group.job_rank(rank));
  }
}

struct SplitEntry {
  int color;  // or `none`
  int key;

  static constexpr int none = INT_MIN;
};

// Gives the ranks of the whole team that have this rank's color, in the order of their keys.
Task exchange_split_entries(Call& call, SplitEntry own, Group* members, Context* context) {
  const Team team = whole_team_of(call);
  co_await share_context(team, context);
  std::vector<SplitEntry> entries(team.size);
  entries[team.rank] = own;
  co_await allgather_in(team, bytes_in(entries).base, Partition::even(sizeof(SplitEntry)));
  if (call.failure || own.color == SplitEntry::none) co_return;
  std::vector<int> ranks;
  for (int rank = 0; rank < team.size; ++rank) {
    if (entries[rank].color == own.color) ranks.push_back(rank);
  }
  std::stable_sort(ranks.begin(), ranks.end(),
                   [&](int left, int right) { return entries[left].key < entries[right].key; });
  *members = team.group().include(ranks);
}

DistributedGraph graph_around(int rank, const std::vector<std::vector<Edge>>& edges_by_namer, bool weighted) {
  DistributedGraph graph{.weighted = weighted};
  for (const std::vector<Edge>& edges : edges_by_namer) {
    for (const Edge& edge : edges) {
      if (edge.destination == rank) graph.neighbors.sources.push_back(edge.source);
      if (edge.destination == rank && weighted) graph.source_weights.push_back(edge.weight);
      if (edge.source == rank) graph.neighbors.destinations.push_back(edge.destination);
      if (edge.source == rank && weighted) graph.destination_weights.push_back(edge.weight);
    }
  }
  return graph;
}

Task give_context(Call& call, const CommRef& copy) {
  Context context = 0;
  co_await share_context(whole_team_of(call), &context);
  copy->set_context(context);
}

Task split_by(Call& call, std::optional<int> color, int key, CommRef* made) {
  Group members;
  Context context = 0;
  const SplitEntry entry{color.value_or(SplitEntry::none), key};
  co_await exchange_split_entries(call, entry, &members, &context);
  if (call.comm.is_inter()) {
    const Group remote = members.without(call.comm.group());
    *made = make_comm(call, context, members.without(remote), &remote);
  } else {
    *made = make_comm(call, context, std::move(members));
  }
}

Task merge_groups(Call& call, bool high, CommRef* made) {
  Group all;
  Context context = 0;
  const SplitEntry entry{0, high ? 1 : 0};
  co_await exchange_split_entries(call, entry, &all, &context);
  *made = make_comm(call, context, std::move(all));
}

Task create_in(Team team, const Group& group, CommRef* made) {
  Context context = 0;
  co_await share_context(team, &context);
  *made = make_comm(team.call, context, group);
}

Task create_in_subgroup(Call& call, const Group& group, CommRef* made) {
  const std::unique_ptr<TeamState> state = make_team(call, group);
  const GroupGracePeriod grace_period(call, group);
  co_await create_in(Team(call, *state), group, made);
}

Task join_from_subgroup(Call& call, const Group& group, int leader, CommRef* made) {
  const std::unique_ptr<TeamState> state = make_team(call, group);
  const GroupGracePeriod grace_period(call, group);
  co_await join_over_bridge(Team(call, *state), leader, made);
}

Task create_with(Call& call, Group group, Topology topology, CommRef* made) {
  auto shared = std::make_shared<const Topology>(std::move(topology));
  // MPI does not promise this barrier, but other libraries have it. DOLFINx has nothing else between two
  // rounds of wildcard receives with one tag.
  co_await barrier_in(team_of(call));
  co_await create_in(team_of(call), group, made);
  if (*made) (*made)->topology = std::move(shared);
}

Task spread_edges(Call& call, const std::vector<Edge>& edges, bool weighted, CommRef* made) {
  const int size = call.comm.size();
  const int rank = call.comm.rank();
  std::vector<std::vector<Edge>> outgoing(size);
  for (const Edge& edge : edges) {
    for (const int end : {edge.source, edge.destination}) {
      if (end < 0 || end >= size)
        fail(ErrorClass::rank, "an edge names rank {} in a communicator of {}", end, size);
    }
    outgoing[edge.source].push_back(edge);
    if (edge.destination != edge.source) outgoing[edge.destination].push_back(edge);
  }

  std::vector<Count> counts(size);
  for (int peer = 0; peer < size; ++peer) counts[peer] = std::ssize(outgoing[peer]);
  const LayoutPtr count_layout = Layout::of(Element::int64);
  const Blocks in_place;
  const Blocks count_blocks(counts.data(), 1, *count_layout);
  co_await alltoall(call, in_place, count_blocks);
  if (call.failure) co_return;
  std::vector<std::vector<Edge>> incoming(size);
  for (int peer = 0; peer < size; ++peer) incoming[peer].resize(counts[peer]);
  incoming[rank] = outgoing[rank];
  const auto edges_for = [&](int peer) { return bytes_in(outgoing[peer]); };
  const auto edges_from = [&](int peer) { return bytes_in(incoming[peer]); };
  co_await exchange_with_peers(call, edges_for, edges_from);

  co_await create_with(call, call.comm.group(), graph_around(rank, incoming, weighted), made);
}

}  // namespace

Task duplicate(Call& call, const CommRef& copy) {
  return enter_construction(call, [&] { return give_context(call, copy); });
}

Task split(Call& call, std::optional<int> color, int key, CommRef* made) {
  return enter_construction(call, [=, &call] { return split_by(call, color, key, made); });
}

Task create(Call& call, const Group& group, CommRef* made) {
  check_is_subgroup(group, call.comm);
  return enter_construction(call, [&call, &group, made] {
    if (!call.comm.is_inter()) return create_in(team_of(call), group, made);
    const int rank = group.rank_of(call.job().rank());
    return split_by(call, rank == no_rank ? std::nullopt : std::optional(0), rank, made);
  });
}

Task create_group(Call& call, const Group& group, int tag, CommRef* made) {
  check_is_subgroup(group, call.comm);
  return create_from_group(call, group, tag, made);
}

Task create_from_group(Call& call, const Group& group, int tag, CommRef* made) {
  return enter_subgroup(call, group, tag, [&] { return create_in_subgroup(call, group, made); });
}

Task create_intercomm(Call& call, int local_leader, const Comm* bridge, int remote_leader, int tag,
                      CommRef* made) {
  if (call.comm.rank() == local_leader)
    open_bridge(call, call.comm.group(), *bridge, bridge->peers().job_rank(remote_leader), tag);
  return enter_construction(call, [=, &call] { return join_over_bridge(team_of(call), local_leader, made); });
}

Task join_groups(Call& call, const Group& local, int local_leader, int remote_leader, int tag,
                 CommRef* made) {
  if (local.job_rank(local_leader) == call.job().rank())
    open_bridge(call, local, call.comm, remote_leader, tag);
  return enter_subgroup(call, local, tag,
                        [&] { return join_from_subgroup(call, local, local_leader, made); });
}

Task merge_intercomm(Call& call, bool high, CommRef* made) {
  return enter_construction(call, [=, &call] { return merge_groups(call, high, made); });
}

Task create_with_topology(Call& call, const Topology& topology, CommRef* made) {
  int size = call.comm.size();
  if (const auto* grid = std::get_if<Cartesian>(&topology)) size = grid->size();
  if (const auto* graph = std::get_if<Graph>(&topology)) size = graph->size();
  if (size > call.comm.size()) {
    fail(ErrorClass::arg, "the topology needs {} ranks, and the communicator has {}", size, call.comm.size());
  }
  return enter_construction(call, [&call, &topology, size, made] {
    std::vector<int> ranks(size);
    std::iota(ranks.begin(), ranks.end(), 0);
    return create_with(call, call.comm.group().include(ranks), topology, made);
  });
}

Task slice_grid(Call& call, const std::vector<int>& keep, CommRef* made) {
  return enter_construction(call, [&call, &keep, made] {
    const auto& grid = std::get<Cartesian>(*call.comm.topology);
    return create_with(call, call.comm.group().include(grid.ranks_in_slice(call.comm.rank(), keep)),
                       grid.slice(keep), made);
  });
}

Task create_from_edges(Call& call, const std::vector<Edge>& edges, bool weighted, CommRef* made) {
  return enter_construction(call, [=, &call, &edges] { return spread_edges(call, edges, weighted, made); });
}

}  // namespace plait::coll
