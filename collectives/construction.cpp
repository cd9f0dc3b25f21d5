#include "collectives/construction.hpp"

#include <algorithm>
#include <numeric>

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

// Making communicators is no reason to give the parent a shared region.
Task enter_construction(Call& call) {
  call.may_share_memory = false;
  return enter(call, {construction}, [] { return Task(); });
}

Task share_context(Team team, Context* context) {
  if (team.call.failure) co_return;  // the ranks disagree, and all know it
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
  const Group strangers = group.without(parent.group());
  if (strangers.size() == 0) return;
  fail(ErrorClass::group, "the group holds rank {} of the job, which is not in the communicator",
       strangers.job_rank(0));
}

struct SplitEntry {
  std::int64_t color;  // or `none`
  std::int64_t key;
  Context context;  // rank 0's counts

  static constexpr std::int64_t none = INT64_MIN;
};

// Gives the ranks of the whole team that have this rank's color, in the order of their keys.
Task exchange_split_entries(Call& call, SplitEntry own, Group* members, Context* context) {
  co_await enter_construction(call);
  if (call.failure) co_return;
  const Team team = whole_team_of(call);
  if (team.rank == 0) own.context = call.collectives.communicators().new_context();
  std::vector<SplitEntry> entries(team.size);
  entries[team.rank] = own;
  co_await allgather_in(team, bytes_in(entries).base, Partition::even(sizeof(SplitEntry)));
  if (own.color == SplitEntry::none) co_return;
  std::vector<int> ranks;
  for (int rank = 0; rank < team.size; ++rank) {
    if (entries[rank].color == own.color) ranks.push_back(rank);
  }
  std::stable_sort(ranks.begin(), ranks.end(),
                   [&](int left, int right) { return entries[left].key < entries[right].key; });
  *members = team.state.group.include(ranks);
  *context = entries[0].context;
}

struct GroupHeader {
  std::int64_t size;
  Context context;
};

// The leaders swap their groups, and take the context that the one with the lower rank in the job offers.
Task meet_remote_leader(Call& call, int remote, GroupHeader* other, std::vector<int>* members) {
  const std::vector<int> own_members = call.comm.group().job_ranks();
  const GroupHeader own{call.comm.size(), call.collectives.communicators().new_context()};
  Batch sends;
  sends.add(Transfer::send(call, remote, bytes_in(own)));
  sends.add(Transfer::send(call, remote, bytes_in(own_members)));
  co_await Transfer::receive(call, remote, bytes_in(*other));
  members->resize(other->size);
  co_await Transfer::receive(call, remote, bytes_in(*members));
  co_await sends;
  if (call.job().rank() < remote) other->context = own.context;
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

Task create_with(Call& call, Group group, Topology topology, CommRef* made) {
  co_await create(call, group, made);
  if (*made) (*made)->topology = std::make_shared<const Topology>(std::move(topology));
}

}  // namespace

Task duplicate(Call& call, const CommRef& copy) {
  co_await enter_construction(call);
  Context context = 0;
  co_await share_context(whole_team_of(call), &context);
  copy->set_context(context);
}

Task split(Call& call, std::optional<int> color, int key, CommRef* made) {
  Group members;
  Context context = 0;
  const SplitEntry entry{color ? *color : SplitEntry::none, key, 0};
  co_await exchange_split_entries(call, entry, &members, &context);
  if (call.comm.is_inter()) {
    const Group remote = members.without(call.comm.group());
    *made = make_comm(call, context, members.without(remote), &remote);
  } else {
    *made = make_comm(call, context, std::move(members));
  }
}

Task create(Call& call, const Group& group, CommRef* made) {
  check_is_subgroup(group, call.comm);
  if (call.comm.is_inter()) {
    const int rank = group.rank_of(call.job().rank());
    const std::optional<int> color = rank == no_rank ? std::nullopt : std::optional(0);
    co_return co_await split(call, color, rank, made);
  }
  co_await enter_construction(call);
  Context context = 0;
  co_await share_context(team_of(call), &context);
  *made = make_comm(call, context, group);
}

Task create_group(Call& call, const Group& group, int tag, CommRef* made) {
  check_is_subgroup(group, call.comm);
  if (!group.contains(call.job().rank())) co_return;
  call.context = call.comm.context(Traffic::group_creation);
  call.tag = tag;
  call.may_share_memory = false;
  const std::unique_ptr<TeamState> members = make_team(call, group);
  Context context = 0;
  co_await share_context(Team(call, *members), &context);
  *made = make_comm(call, context, group);
}

Task create_intercomm(Call& call, int local_leader, const Comm* bridge, int remote_leader, int tag,
                      CommRef* made) {
  co_await enter_construction(call);
  if (call.failure) co_return;
  GroupHeader other{};
  std::vector<int> members;
  if (call.comm.rank() == local_leader) {
    Call meeting = call;
    meeting.context = bridge->context(Traffic::bridging);
    meeting.tag = tag;
    co_await meet_remote_leader(meeting, bridge->peers().job_rank(remote_leader), &other, &members);
    call.failure = meeting.failure;
  }
  const Team team = team_of(call);
  co_await bcast_in(team, bytes_in(other), local_leader);
  if (call.failure) co_return;
  members.resize(other.size);
  co_await bcast_in(team, bytes_in(members), local_leader);
  const Group remote(std::move(members));
  if (const Group both = remote.intersected_with(call.comm.group()); both.size() != 0) {
    fail(ErrorClass::comm, "rank {} of the job is in both groups of the intercommunicator", both.job_rank(0));
  }
  *made = make_comm(call, other.context, call.comm.group(), &remote);
}

Task join_groups(Call& call, const Group& local, int local_leader, int remote_leader, int tag,
                 CommRef* made) {
  CommRef side;
  co_await create_group(call, local, tag, &side);
  if (!side) co_return;
  Call on_side = call.collectives.blocking_call(*side);
  co_await create_intercomm(on_side, local_leader, &call.comm, remote_leader, tag, made);
  call.failure = on_side.failure;
}

Task merge_intercomm(Call& call, bool high, CommRef* made) {
  Group all;
  Context context = 0;
  const SplitEntry entry{0, high ? 1 : 0, 0};
  co_await exchange_split_entries(call, entry, &all, &context);
  *made = make_comm(call, context, std::move(all));
}

Task create_with_topology(Call& call, const Topology& topology, CommRef* made) {
  int size = call.comm.size();
  if (const auto* grid = std::get_if<Cartesian>(&topology)) size = grid->size();
  if (const auto* graph = std::get_if<Graph>(&topology)) size = graph->size();
  if (size > call.comm.size()) {
    fail(ErrorClass::arg, "the topology needs {} ranks, and the communicator has {}", size, call.comm.size());
  }
  std::vector<int> ranks(size);
  std::iota(ranks.begin(), ranks.end(), 0);
  return create_with(call, call.comm.group().include(ranks), topology, made);
}

Task slice_grid(Call& call, const std::vector<int>& keep, CommRef* made) {
  const auto& grid = std::get<Cartesian>(*call.comm.topology);
  return create_with(call, call.comm.group().include(grid.ranks_in_slice(call.comm.rank(), keep)),
                     grid.slice(keep), made);
}

Task create_from_edges(Call& call, const std::vector<Edge>& edges, bool weighted, CommRef* made) {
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

  call.may_share_memory = false;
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

}  // namespace plait::coll
