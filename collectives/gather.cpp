#include "collectives/algorithms.hpp"
#include "collectives/operations.hpp"

namespace plait::coll {
namespace {

Task gather_by_tree(Team team, const std::byte* own, std::byte* all, Partition partition, int root, Fan fan) {
  const TreeNode node(team.size, team.rank, root, fan);
  const Span subtree = node.subtree();
  Scratch collected;
  if (!node.is_root() && subtree.size() > 1) {
    collected = Scratch(team.call, partition.bytes(subtree));
    copy_data(team.call, collected.data(), own, partition.bytes(team.rank));
    own = all = collected.data();
  }
  Batch batch;
  for (int round = 0; round < node.rounds(); ++round) {
    const Split split = node.split(round);
    for (int index = 0; index < split.parts(); ++index) {
      const Span part = split.part(index);
      if (part.contains(team.rank)) continue;
      batch.add(team.receive(part.first, Buffer::dense(all + partition.bytes({subtree.first, part.first}),
                                                       partition.bytes(part))));
    }
  }
  if (node.is_root()) copy_data(team.call, all + partition.offset(root), own, partition.bytes(root));
  co_await batch;
  if (!node.is_root()) co_await team.send(node.parent(), Buffer::dense(own, partition.bytes(subtree)));
}

Task gather_by_levels(Team team, const std::byte* own, std::byte* all, Partition partition, int root) {
  const Subteams subteams(team, root);
  if (!subteams.leads)
    co_return co_await gather_in(subteams.local, own, nullptr, partition, subteams.local_root);
  const Partition domains = Partition::at(subteams.levels.starts, partition.bytes(0));
  const bool is_root = team.rank == root;
  Scratch staged;
  if (!is_root || !subteams.levels.is_blocked)
    staged = Scratch(team.call, partition.offset(is_root ? team.size : subteams.local.size));
  std::byte* by_domain = staged.data() != nullptr ? staged.data() : all;
  std::byte* local = is_root ? by_domain + domains.offset(subteams.leaders.rank) : by_domain;
  // The root need not wait for its own domain before it listens to the others.
  Task inside = gather_in(subteams.local, own, local, partition, subteams.local_root);
  if (!is_root) co_await inside;
  co_await gather_in(subteams.leaders, local, by_domain, domains, subteams.leaders_root);
  co_await inside;
  if (is_root && by_domain != all)
    regroup(team.call, subteams.levels, partition, by_domain, all, Towards::rank_order);
}

Task gather_by(Algorithm algorithm, const Team& team, const std::byte* own, std::byte* all,
               const Partition& partition, int root) {
  if (algorithm == Algorithm::hierarchical) return gather_by_levels(team, own, all, partition, root);
  if (algorithm != Algorithm::shared_slots)
    return gather_by_tree(team, own, all, partition, root, fan_of(algorithm));
  if (team.rank == root) copy_data(team.call, all + partition.offset(root), own, partition.bytes(root));
  return move_by_slots(team, {everyone, root, own, all, partition.bytes(root)});
}

Task gather_packed(Team team, Algorithm algorithm, Buffer own, Buffer all, int root) {
  const Packed packed_own(team.call, own, Packed::read);
  const Packed packed_all(team.call, all, Packed::write);
  co_await gather_by(algorithm, team, packed_own.data(), packed_all.data(), Partition::even(own.bytes), root);
  packed_all.write_back();
}

Task gather_directly(Call& call, const OwnBlock& send, const Blocks& receive, int root) {
  if (root == no_rank) return {};
  if (root == root_is_here) return receive_from_each(call, receive);
  if (call.comm.is_inter() || root != call.comm.rank()) return send_block(call, root, *send);
  Task others = receive_from_each(call, receive);
  if (send) copy_block(call, *send, receive[root]);
  return others;
}

Task gather_within(Call& call, const OwnBlock& send, const Blocks& receive, int root, std::size_t bytes) {
  const Team team = team_of(call);
  return with_algorithm(
      team, {Collective::gather, bytes}, [team, &send, &receive, root](Algorithm algorithm) {
        if (algorithm == Algorithm::linear) return gather_directly(team.call, send, receive, root);
        if (team.rank == root && send) copy_block(team.call, *send, receive[root]);
        const Buffer own = team.rank == root ? receive[root] : *send;
        const Buffer all = team.rank == root ? receive.run(0, team.size) : Buffer{};
        if (!own.is_dense() || !all.is_dense()) return gather_packed(team, algorithm, own, all, root);
        return gather_by(algorithm, team, own.base, all.base, Partition::even(own.bytes), root);
      });
}

}  // namespace

Task gather_in(const Team& team, const std::byte* own, std::byte* all, const Partition& partition, int root) {
  return with_algorithm(team, demand_of(Collective::gather, team, partition), [=](Algorithm algorithm) {
    return gather_by(algorithm, team, own, all, partition, root);
  });
}

Task gather(Call& call, const OwnBlock& send, const Blocks& receive, int root) {
  const std::size_t bytes = rooted_block_bytes(call, send, receive, root);
  return enter(call, {Collective::gather, root, bytes}, [&call, &send, &receive, root, bytes] {
    if (bytes == 0) return Task();
    if (call.comm.is_inter()) return gather_directly(call, send, receive, root);
    return gather_within(call, send, receive, root, bytes);
  });
}

Task gatherv(Call& call, const OwnBlock& send, const Blocks& receive, int root) {
  return enter(call, {Collective::gatherv, root}, [&call, &send, &receive, root] {
    begin_listed_blocks(call, Collective::gatherv);
    return gather_directly(call, send, receive, root);
  });
}

}  // namespace plait::coll
