#include "collectives/operations.hpp"
#include "collectives/patterns.hpp"

namespace plait::coll {
namespace {

Task barrier_by_levels(Team team) {
  const Subteams subteams(team, 0);
  co_await gather_in(subteams.local, nullptr, nullptr, Partition::even(0), 0);
  if (subteams.leads) co_await barrier_in(subteams.leaders);
  co_await bcast_in(subteams.local, Buffer{}, 0);
}

}  // namespace

Task barrier_by_exchange(Team team, Fan fan) {
  const TreeNode node(team.size, team.rank, team.rank, fan);
  Batch batch;
  for (int round = node.rounds(); round-- > 0;) {
    exchange_between_parts(
        team, node.split(round), {}, [](int /*part*/) { return Buffer{}; }, batch);
    co_await batch;
  }
}

Task barrier_in(const Team& team) {
  if (team.size == 1) return {};
  return with_algorithm(team, {Collective::barrier}, [team](Algorithm algorithm) {
    if (algorithm == Algorithm::shared_slots)
      return move_by_slots(team, {everyone, everyone, nullptr, nullptr, 0});
    if (algorithm == Algorithm::hierarchical) return barrier_by_levels(team);
    return barrier_by_exchange(team, fan_of(algorithm));
  });
}

Task barrier(Call& call) {
  return enter(call, {Collective::barrier}, [&call] { return barrier_in(whole_team_of(call)); });
}

}  // namespace plait::coll
