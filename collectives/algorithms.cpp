#include "collectives/algorithms.hpp"

namespace plait::coll {

void choose(const Team& team, Collective collective, TeamState::CallCriteria of_call) {
  const Selector& selector = team.call.collectives.selector();
  Criteria criteria = team.criteria();
  criteria.bytes = of_call.bytes;
  criteria.shares_memory &= of_call.may_share_memory;
  criteria.even = of_call.even;
  criteria.predefined = of_call.predefined;
  criteria.commutative = of_call.commutative;
  TeamState::Choice& choice = latest_choice(team, collective);
  choice = {of_call, selector.choose(collective, criteria)};
  if (!is_shared(choice.algorithm)) return;
  const bool has_block_for_each = collective == Collective::scatter || collective == Collective::alltoall;
  const std::size_t slot_bytes = has_block_for_each ? of_call.bytes * (team.size - 1) : of_call.bytes;
  choice.area = slot_bytes <= least_piece ? AreaSize::small : AreaSize::large;
}

// Whether there is an area depends on timing, so the bits must not. The shared algorithms sum along the
// canonical tree, as do all that keep rank order.
Algorithm choose_by_messages(const Team& team, Collective collective) {
  TeamState::Choice& choice = latest_choice(team, collective);
  if (!choice.by_messages) {
    Criteria criteria = team.criteria();
    criteria.bytes = choice.of_call.bytes;
    criteria.predefined = choice.of_call.predefined;
    criteria.shares_memory = criteria.commutative = false;
    choice.by_messages = team.call.collectives.selector().choose(collective, criteria);
  }
  return *choice.by_messages;
}

Task send_block(Call& call, int peer, Buffer block) {
  if (is_sent(call, block)) co_await Transfer::send(call, call.comm.peers().job_rank(peer), block);
}

Task receive_block(Call& call, int peer, Buffer block) {
  if (is_sent(call, block)) co_await Transfer::receive(call, call.comm.peers().job_rank(peer), block);
}

namespace {

Task transfer_with_each(Call& call, const Blocks& blocks, Transfer (*transfer)(Call&, int, const Buffer&)) {
  const Group& peers = call.comm.peers();
  Batch batch;
  // The last ranks first, which tend to be on other hosts, so that the network works while this rank copies.
  for (int distance = peers.size(); distance > 0; --distance) {
    const int peer = (call.comm.rank() + distance) % peers.size();
    const bool is_self = peer == call.comm.rank() && !call.comm.is_inter();
    if (!is_self && is_sent(call, blocks[peer]))
      batch.add(transfer(call, peers.job_rank(peer), blocks[peer]));
  }
  co_await batch;
}

}  // namespace

Task receive_from_each(Call& call, const Blocks& blocks) {
  return transfer_with_each(call, blocks, Transfer::receive);
}
Task send_to_each(Call& call, const Blocks& blocks) {
  return transfer_with_each(call, blocks, Transfer::send);
}

LevelPartitions::LevelPartitions(const Subteams& subteams, const Partition& partition)
    : domains(partition), local(partition) {
  const Levels& levels = subteams.levels;
  for (int domain = 0; domain < levels.domains(); ++domain) {
    domain_starts_.push_back(domain_starts_.back());
    for (Count position = levels.starts[domain]; position < levels.starts[domain + 1]; ++position) {
      const auto bytes =
          static_cast<Count>(partition.bytes(levels.order.job_rank(static_cast<int>(position))));
      domain_starts_.back() += bytes;
      if (domain == subteams.leaders.rank) local_starts_.push_back(local_starts_.back() + bytes);
    }
  }
  domains = Partition::at(domain_starts_, 1);
  if (!partition.is_even()) local = Partition::at(local_starts_, 1);
}

void regroup(Call& call, const Levels& levels, const Partition& partition, const std::byte* from,
             std::byte* to, Towards order) {
  std::size_t by_domain = 0;
  for (int position = 0; position < levels.order.size(); ++position) {
    const int rank = levels.order.job_rank(position);
    if (order == Towards::domain_order) {
      copy_data(call, to + by_domain, from + partition.offset(rank), partition.bytes(rank));
    } else {
      copy_data(call, to + partition.offset(rank), from + by_domain, partition.bytes(rank));
    }
    by_domain += partition.bytes(rank);
  }
}

}  // namespace plait::coll
