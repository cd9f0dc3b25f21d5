#include "collectives/operations.hpp"
#include "collectives/patterns.hpp"

namespace plait::coll {
namespace {

Task reduce_by_chain(const Team& team, const Operands& operands, int root) {
  const Segments segments = operands.segments(chain_segment(operands.bytes, team.size));
  const int from = team.ahead(-1) == root ? no_rank : team.ahead(-1);
  const int to = team.rank == root ? no_rank : team.ahead(1);
  return relay(team, from, to, segments, nullptr,
               [=, &call = team.call](std::size_t index, const std::byte* arrived, std::byte* spare) {
                 const Operands part = operands.part(segments, index);
                 if (arrived == nullptr) return part.input;
                 std::byte* sum = to == no_rank ? part.output : spare;
                 part.combine(call, arrived, part.input, sum, part.bytes);
                 return static_cast<const std::byte*>(sum);
               });
}

Task reduce_by_blocks(Team team, Algorithm algorithm, Operands operands, int root) {
  const Partition partition = Partition::balanced(operands.bytes, operands.unit(), team.size);
  Scratch work;
  if (team.rank != root) {
    work = Scratch(team.call, operands.bytes);
    operands.output = work.data();
  }
  co_await reduce_blocks_by(algorithm, team, operands, partition);
  co_await gather_in(team, operands.output + partition.offset(team.rank), operands.output, partition, root);
}

// Each domain reduces one segment while the leaders reduce the one before.
Task reduce_by_levels(Team team, Operands operands, int root) {
  const Subteams subteams(team, root);
  const Segments segments = operands.segments(level_segment(subteams, operands.bytes));
  Scratch partial;
  if (team.rank != root) {
    if (subteams.leads) partial = Scratch(team.call, operands.bytes);
    operands.output = partial.data();
  }
  Task across;
  for (std::size_t index = 0; index < segments.count(); ++index) {
    const Operands part = operands.part(segments, index);
    co_await reduce_in(subteams.local, part, subteams.local_root);
    co_await across;
    if (subteams.leads)
      across = reduce_in(subteams.leaders, part.with(part.output, part.output), subteams.leaders_root);
  }
  co_await across;
}

Task reduce_between(Call& call, Operands operands, int root) {
  const Scratch sum(call, call.comm.rank() == 0 ? operands.bytes : 0);
  co_await reduce_in(team_of(call),
                     operands.with(operands.input, call.comm.rank() == 0 ? sum.data() : nullptr), 0);
  if (call.comm.rank() == 0) co_await send_block(call, root, sum.buffer());
}

}  // namespace

Task reduce_by_tree(Team team, Operands operands, int root, Fan fan) {
  const TreeNode node(team.size, team.rank, root, fan);
  const std::size_t stride = Operands::padded(operands.bytes);
  Scratch partial;
  if (!node.is_root() && node.rounds() > 0) partial = Scratch(team.call, operands.bytes);
  std::byte* sum = node.is_root() ? operands.output : partial.data();
  const std::byte* own = operands.input;
  Batch batch;
  for (int round = node.rounds(); round-- > 0;) {
    const Split split = node.split(round);
    const int mine = split.index_of(team.rank);
    const Scratch others(team.call, (split.parts() - 1) * stride);
    const auto term = [&](int part) {
      return part == mine ? own : others.data() + (part - (part > mine)) * stride;
    };
    for (int part = 0; part < split.parts(); ++part) {
      if (part != mine)
        batch.add(team.receive(split.part(part).first, Buffer::dense(term(part), operands.bytes)));
    }
    co_await batch;
    operands.combine_all(team.call, split.parts(), term, sum, operands.bytes);
    own = sum;
  }
  if (!node.is_root()) co_await team.send(node.parent(), Buffer::dense(own, operands.bytes));
}

Task reduce_in(const Team& team, const Operands& operands, int root) {
  if (team.size == 1) {
    copy_data(team.call, operands.output, operands.input, operands.bytes);
    return {};
  }
  return with_algorithm(team, demand_of(Collective::reduce, operands), [=](Algorithm algorithm) {
    switch (algorithm) {
      case Algorithm::shared_slots:
        return reduce_by_slots(team, operands, root);
      case Algorithm::shared_slices:
        return reduce_by_slices(team, operands, root);
      case Algorithm::chain:
        return reduce_by_chain(team, operands, root);
      case Algorithm::halving:
      case Algorithm::pairwise:
        return reduce_by_blocks(team, algorithm, operands, root);
      case Algorithm::hierarchical:
        return reduce_by_levels(team, operands, root);
      default:
        return reduce_by_tree(team, operands, root, fan_of(algorithm));
    }
  });
}

Task reduce(Call& call, const Reduction& reduction, int root) {
  return enter(call, {Collective::reduce, root, bytes_of(reduction), &reduction}, [&call, &reduction, root] {
    if (root == no_rank || bytes_of(reduction) == 0) return Task();
    if (root == root_is_here)
      return receive_block(call, 0, reduction.layout->buffer(reduction.output, reduction.count));
    const Count outputs = !call.comm.is_inter() && root == call.comm.rank() ? reduction.count : 0;
    return with_operands(call, reduction, reduction.count, outputs, [&call, root](const Operands& operands) {
      return call.comm.is_inter() ? reduce_between(call, operands, root)
                                  : reduce_in(team_of(call), operands, root);
    });
  });
}

}  // namespace plait::coll
