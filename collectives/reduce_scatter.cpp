#include <numeric>

#include "collectives/operations.hpp"
#include "collectives/patterns.hpp"

namespace plait::coll {
namespace {

// Bruck's allgather run backwards. A rank holds partial sums of the blocks from its own on, round the ring,
// and in each round passes the further half of them on. Any rank count moves each block once, in the fewest
// rounds.
Task reduce_blocks_by_halving(Team team, Operands operands, Partition partition) {
  const Scratch incoming(team.call, operands.bytes);
  const std::byte* sums = operands.input;
  Batch sends;  // what has been sent is not touched again, so no round waits for it
  Batch receives;
  for (int held = team.size; held > 1; held = (held + 1) / 2) {
    const int kept = (held + 1) / 2;
    const std::array<Span, 2> arriving = around(team.rank, held - kept, team.size);
    for (const Span span : around(team.ahead(kept), held - kept, team.size)) {
      if (partition.bytes(span) != 0) sends.add(team.send(team.ahead(kept), partition.blocks(sums, span)));
    }
    for (const Span span : arriving) {
      if (partition.bytes(span) != 0)
        receives.add(team.receive(team.ahead(-kept), partition.blocks(incoming.data(), span)));
    }
    if (held % 2 != 0) {
      const int unpaired = team.ahead(kept - 1);
      copy_block(team.call, partition.block(sums, unpaired), partition.block(operands.output, unpaired));
    }
    co_await receives;
    for (const Span span : arriving) {
      const std::size_t at = partition.offset(span.first);
      operands.combine(team.call, sums + at, incoming.data() + at, operands.output + at,
                       partition.bytes(span));
    }
    sums = operands.output;
  }
  co_await sends;
}

Task reduce_blocks_by_ring(Team team, Operands operands, Partition partition) {
  constexpr std::size_t cached_bytes = 256 << 10;
  const int window = static_cast<int>(
      std::clamp<std::size_t>(cached_bytes / (operands.bytes / team.size + 1), 2, ring_window));
  std::array<Scratch, ring_window> incoming;
  std::array<Transfer, ring_window> receives;
  Batch sends;
  for (int step = 1, posted = 1; step < team.size; ++step) {
    sends.add(team.send(team.ahead(1),
                        partition.block(step == 1 ? operands.input : operands.output, team.ahead(-step))));
    for (; posted < std::min(step + window, team.size); ++posted) {
      incoming[posted % window] = Scratch(team.call, partition.bytes(team.ahead(-posted - 1)));
      receives[posted % window] = team.receive(team.ahead(-1), incoming[posted % window].buffer());
    }
    co_await receives[step % window];
    const int block = team.ahead(-step - 1);
    const std::size_t at = partition.offset(block);
    operands.combine(team.call, incoming[step % window].data(), operands.input + at, operands.output + at,
                     partition.bytes(block));
  }
  co_await sends;
}

// Each rank collects every term of its block, so it can follow the canonical tree.
Task reduce_blocks_by_pairs(Team team, Operands operands, Partition partition) {
  const Buffer own = partition.block(operands.input, team.rank);
  const std::size_t stride = Operands::padded(own.bytes);
  const Scratch others(team.call, team.size * stride);
  const auto term = [&](int peer) { return peer == team.rank ? own.base : others.data() + peer * stride; };
  const auto outgoing = [&](int peer) { return partition.block(operands.input, peer); };
  const auto incoming = [&](int peer) { return Buffer::dense(term(peer), own.bytes); };
  co_await exchange_with_all(team, outgoing, incoming);
  operands.combine_all(team.call, team.size, term, operands.output + partition.offset(team.rank), own.bytes);
}

// Only the leaders use the network, and each sends only the sums that other domains want.
Task reduce_scatter_by_levels(Team team, Operands operands, Partition partition) {
  const Subteams subteams(team, 0);
  const LevelPartitions by_level(subteams, partition);
  const Scratch sums(team.call, subteams.leads ? operands.bytes : 0);
  co_await reduce_in(subteams.local, operands.with(operands.input, subteams.leads ? sums.data() : nullptr),
                     0);
  if (!subteams.leads)
    co_return co_await scatter_in(subteams.local, nullptr, operands.output, by_level.local, 0);

  const Scratch regrouped(team.call, subteams.levels.is_blocked ? 0 : operands.bytes);
  std::byte* by_domain = subteams.levels.is_blocked ? sums.data() : regrouped.data();
  if (!subteams.levels.is_blocked)
    regroup(team.call, subteams.levels, partition, sums.data(), by_domain, Towards::domain_order);
  co_await reduce_blocks_by_halving(subteams.leaders, operands.with(by_domain, by_domain), by_level.domains);
  co_await scatter_in(subteams.local, by_domain + by_level.domains.offset(subteams.leaders.rank),
                      operands.output, by_level.local, 0);
}

Task reduce_scatter_by(Team team, Algorithm algorithm, Operands operands, Partition partition) {
  const Scratch whole(team.call, operands.bytes);
  const Operands work = operands.with(operands.input, whole.data());
  if (algorithm == Algorithm::allreduce || team.size == 1) {
    co_await allreduce_in(team, work);
  } else {
    co_await reduce_blocks_by(algorithm, team, work, partition);
  }
  copy_data(team.call, operands.output, whole.data() + partition.offset(team.rank),
            partition.bytes(team.rank));
}

Task reduce_scatter_between(Call& call, Operands operands, Partition partition) {
  const Scratch remote_sum(call, call.comm.rank() == 0 ? operands.bytes : 0);
  co_await swap_sums(call, operands, remote_sum.buffer());
  co_await scatter_in(team_of(call), remote_sum.data(), operands.output, partition, 0);
}

Task reduce_and_scatter(Call& call, const Reduction& reduction, Count inputs, Count outputs,
                        const Partition& partition) {
  return with_operands(call, reduction, inputs, outputs, [&call, partition](const Operands& operands) {
    if (call.comm.is_inter()) return reduce_scatter_between(call, operands, partition);
    const Team team = team_of(call);
    return with_algorithm(team, demand_of(Collective::reduce_scatter, operands), [=](Algorithm algorithm) {
      if (algorithm == Algorithm::hierarchical) return reduce_scatter_by_levels(team, operands, partition);
      return reduce_scatter_by(team, algorithm, operands, partition);
    });
  });
}

Task reduce_and_scatter_unevenly(Call& call, const Reduction& reduction, const std::vector<Count>& counts) {
  std::vector<Count> starts(counts.size() + 1);
  std::partial_sum(counts.begin(), counts.end(), starts.begin() + 1);
  const Partition partition = Partition::at(starts, reduction.layout->size());
  co_await reduce_and_scatter(call, reduction, starts.back(), counts[call.comm.rank()], partition);
}

}  // namespace

Task reduce_blocks_by(Algorithm algorithm, const Team& team, const Operands& operands,
                      const Partition& partition) {
  if (algorithm == Algorithm::halving) return reduce_blocks_by_halving(team, operands, partition);
  if (algorithm == Algorithm::ring) return reduce_blocks_by_ring(team, operands, partition);
  return reduce_blocks_by_pairs(team, operands, partition);
}

Task reduce_scatter_block(Call& call, const Reduction& reduction) {
  const std::size_t bytes = bytes_of(reduction) * call.comm.size();
  return enter(call, {Collective::reduce_scatter, no_rank, bytes, &reduction}, [&call, &reduction] {
    return reduce_and_scatter(call, reduction, reduction.count * call.comm.size(), reduction.count,
                              Partition::even(bytes_of(reduction)));
  });
}

Task reduce_scatter(Call& call, const Reduction& reduction, const std::vector<Count>& counts) {
  const std::size_t bytes =
      std::accumulate(counts.begin(), counts.end(), Count{0}) * reduction.layout->size();
  const auto common_counts = call.comm.is_inter() ? std::span<const Count>() : counts;
  return enter(call, {Collective::reduce_scatter, no_rank, bytes, &reduction, common_counts},
               [&call, &reduction, &counts] { return reduce_and_scatter_unevenly(call, reduction, counts); });
}

}  // namespace plait::coll
