#include "collectives/algorithms.hpp"
#include "collectives/operations.hpp"

namespace plait::coll {
namespace {

// Here and below, the root's `own` may be null, if it wants no copy of its block.
Task scatter_by_tree(Team team, const std::byte* all, std::byte* own, Partition partition, int root,
                     Fan fan) {
  const TreeNode node(team.size, team.rank, root, fan);
  const Span subtree = node.subtree();
  Scratch received;
  if (!node.is_root()) {
    if (subtree.size() > 1) received = Scratch(team.call, partition.bytes(subtree));
    all = subtree.size() > 1 ? received.data() : own;
    co_await team.receive(node.parent(), Buffer::dense(all, partition.bytes(subtree)));
  }
  Batch batch;
  for (int round = 0; round < node.rounds(); ++round) {
    co_await batch;
    const Split split = node.split(round);
    for (int index = 0; index < split.parts(); ++index) {
      const Span part = split.part(index);
      if (part.contains(team.rank)) continue;
      batch.add(team.send(part.first, Buffer::dense(all + partition.bytes({subtree.first, part.first}),
                                                    partition.bytes(part))));
    }
  }
  if (own != nullptr)
    copy_data(team.call, own, all + partition.bytes({subtree.first, team.rank}), partition.bytes(team.rank));
  co_await batch;
}

Task scatter_by_levels(Team team, const std::byte* all, std::byte* own, Partition partition, int root) {
  const Subteams subteams(team, root);
  if (!subteams.leads)
    co_return co_await scatter_in(subteams.local, nullptr, own, partition, subteams.local_root);
  const Partition domains = Partition::at(subteams.levels.starts, partition.bytes(0));
  Scratch staged;
  if (team.rank != root) {
    staged = Scratch(team.call, partition.offset(subteams.local.size));
    co_await scatter_in(subteams.leaders, nullptr, staged.data(), domains, subteams.leaders_root);
    co_return co_await scatter_in(subteams.local, staged.data(), own, partition, subteams.local_root);
  }
  if (!subteams.levels.is_blocked) {
    staged = Scratch(team.call, partition.offset(team.size));
    regroup(team.call, subteams.levels, partition, all, staged.data(), Towards::domain_order);
    all = staged.data();
  }
  Task across = scatter_in(subteams.leaders, all, nullptr, domains, subteams.leaders_root);
  co_await scatter_in(subteams.local, all + domains.offset(subteams.leaders.rank), own, partition,
                      subteams.local_root);
  co_await across;
}

Task scatter_by(Algorithm algorithm, const Team& team, const std::byte* all, std::byte* own,
                const Partition& partition, int root) {
  if (algorithm == Algorithm::hierarchical) return scatter_by_levels(team, all, own, partition, root);
  if (algorithm != Algorithm::shared_slots)
    return scatter_by_tree(team, all, own, partition, root, fan_of(algorithm));
  Task others = move_by_slots(team, {root, everyone, all, own, partition.bytes(root), true});
  if (team.rank == root && own != nullptr)
    copy_data(team.call, own, all + partition.offset(root), partition.bytes(root));
  return others;
}

Task scatter_packed(Team team, Algorithm algorithm, Buffer all, Buffer own, Partition partition, int root) {
  const Packed packed_all(team.call, all, Packed::read);
  const Packed packed_own(team.call, own, Packed::write);
  co_await scatter_by(algorithm, team, packed_all.data(), packed_own.data(), partition, root);
  packed_own.write_back();
}

// The root's own block is left to the caller.
Task scatter_to_others(Algorithm algorithm, const Team& team, const Blocks& send, const OwnBlock& receive,
                       int root) {
  const Buffer all = team.rank == root ? send.run(0, team.size) : Buffer{};
  const Buffer own = team.rank == root ? Buffer{} : *receive;
  const Partition partition = Partition::even(team.rank == root ? send[root].bytes : own.bytes);
  if (!all.is_dense() || !own.is_dense()) return scatter_packed(team, algorithm, all, own, partition, root);
  return scatter_by(algorithm, team, all.base, own.base, partition, root);
}

Task scatter_directly(Call& call, const Blocks& send, const OwnBlock& receive, int root) {
  if (root == no_rank) return {};
  if (root == root_is_here) return send_to_each(call, send);
  if (call.comm.is_inter() || root != call.comm.rank()) return receive_block(call, root, *receive);
  Task others = send_to_each(call, send);
  if (receive) copy_block(call, send[root], *receive);
  return others;
}

Task scatter_within(Call& call, const Blocks& send, const OwnBlock& receive, int root, std::size_t bytes) {
  const Team team = team_of(call);
  return with_algorithm(team, {Collective::scatter, bytes},
                        [team, &send, &receive, root](Algorithm algorithm) {
                          if (algorithm == Algorithm::linear)
                            return scatter_directly(team.call, send, receive, root);
                          Task others = scatter_to_others(algorithm, team, send, receive, root);
                          if (team.rank == root && receive) copy_block(team.call, send[root], *receive);
                          return others;
                        });
}

}  // namespace

Task scatter_in(const Team& team, const std::byte* all, std::byte* own, const Partition& partition,
                int root) {
  return with_algorithm(team, demand_of(Collective::scatter, team, partition), [=](Algorithm algorithm) {
    return scatter_by(algorithm, team, all, own, partition, root);
  });
}

Task scatter(Call& call, const Blocks& send, const OwnBlock& receive, int root) {
  const std::size_t bytes = rooted_block_bytes(call, receive, send, root);
  return enter(call, {Collective::scatter, root, bytes}, [&call, &send, &receive, root, bytes] {
    if (bytes == 0) return Task();
    if (call.comm.is_inter()) return scatter_directly(call, send, receive, root);
    return scatter_within(call, send, receive, root, bytes);
  });
}

Task scatterv(Call& call, const Blocks& send, const OwnBlock& receive, int root) {
  return enter(call, {Collective::scatterv, root}, [&call, &send, &receive, root] {
    begin_listed_blocks(call, Collective::scatterv);
    return scatter_directly(call, send, receive, root);
  });
}

}  // namespace plait::coll
