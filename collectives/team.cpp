#include "collectives/team.hpp"

#include "collectives/collectives.hpp"

namespace plait::coll {
namespace {

const Levels& levels_of(const Team& team) {
  TeamState& state = team.state;
  std::unique_ptr<Levels>& levels = state.roster.levels;
  if (!levels) {
    const SetupTimer timer(team.call);
    levels = std::make_unique<Levels>(team.call.engine.peers(), state.roster);
  }
  if (!state.leaders) {
    state.local = std::make_unique<TeamState>(*levels->local);
    state.local->number = state.number + 2;
    state.leaders = std::make_unique<TeamState>(*levels->leaders);
  }
  return *levels;
}

template <class Action>
void for_each_lease(const Sequence& sequence, const Action& action) {
  for (TeamState* state : {sequence.own.get(), sequence.both.get()}) {
    for (; state != nullptr; state = state->local.get()) action(state->lease);
  }
}

std::unique_ptr<Roster> make_roster(Call& call, Group members) {
  const SetupTimer timer(call);
  const int rank = members.rank_of(call.job().rank());
  return std::make_unique<Roster>(call.engine.peers(), std::move(members), rank);
}

// Calls in line do not overlap. Between hosts that would cost small ones more than shared memory saves. One
// that needs the program's thread would hold up those that the progress thread can run.
bool gains_from_line(Call& call, Collective collective, std::size_t bytes) {
  constexpr std::size_t least_between_hosts = 256 << 10;
  if (call.comm.is_inter() || call.needs_program_thread || !has_shared_steps(collective)) return false;
  const Criteria& criteria = team_of(call).criteria();
  if (criteria.hosts == 1) return criteria.shares_memory;
  return criteria.hosts < criteria.ranks && bytes >= least_between_hosts;
}

}  // namespace

Subteams::Subteams(const Team& team, int root)
    : levels(levels_of(team)), local(team.call, *team.state.local), leaders(team.call, *team.state.leaders) {
  const Levels::Place place = levels.place_of(root);
  leaders.replaced = leaders_root = place.domain;
  leaders.replacement = team.job_rank(root);
  if (place.domain == leaders.rank) local_root = place.rank;
  leads = local.rank == local_root;
}

void Sequence::skip_past(std::uint64_t call_number) const noexcept {
  for_each_lease(*this, [call_number](AreaLease& lease) { lease.skip_past(call_number); });
}

int Sequence::awaited() const {
  int rank = no_rank;
  for_each_lease(*this, [&rank](const AreaLease& lease) { rank = std::max(rank, lease.awaited()); });
  return rank;
}

std::unique_ptr<TeamState> make_team(Call& call, Group members) {
  return std::make_unique<TeamState>(make_roster(call, std::move(members)));
}

TeamState& make_own_team(Call& call) {
  std::unique_ptr<CommExtension>& roster = call.comm.membership().roster;
  if (!roster) roster = make_roster(call, call.comm.group());
  Sequence& sequence = sequence_of(call);
  if (call.form == Form::persistent) state_of(call.comm).persistent.push_back(sequence);
  return *(sequence.own = std::make_unique<TeamState>(static_cast<Roster&>(*roster)));
}

Team whole_team_of(Call& call) {
  if (!call.comm.is_inter()) return team_of(call);
  Sequence& sequence = sequence_of(call);
  if (!sequence.both) {
    if (call.form == Form::persistent) state_of(call.comm).persistent.push_back(sequence);
    const Group& own = call.comm.group();
    const Group& other = call.comm.peers();
    const Domain& domain = call.comm.domain();
    const bool is_first = domain.rank_of(own.job_rank(0)) < domain.rank_of(other.job_rank(0));
    sequence.both = make_team(call, is_first ? own.united_with(other) : other.united_with(own));
    sequence.both->number = 1;
  }
  return {call, *sequence.both};
}

[[gnu::flatten]] bool take_turn(Call& call, Collective collective, std::size_t bytes) {
  call.may_share_memory = call.may_share_memory && gains_from_line(call, collective, bytes);
  if (!call.may_share_memory) return true;
  call.turn->take(state_of(call.comm).line);
  begin_turn(call);
  return call.turn->has_come();
}

void begin_turn(const Call& call) noexcept {
  if (!call.turn->has_come()) return;
  const auto& state = static_cast<const CommState&>(*call.comm.collective_state);
  if (state.has_gaps) state.nonblocking.skip_past(call.number - 1);
}

void skip_shared_steps(const Call& call) noexcept {
  if (call.own_sequence != nullptr) return call.own_sequence->skip_past(call.number);
  auto* state = static_cast<CommState*>(call.comm.collective_state.get());
  if (state == nullptr) return;
  if (call.form == Form::blocking) state->blocking.skip_past(call.number);
  if (call.form != Form::nonblocking) return;
  // While an earlier call has the areas, the skipping is left to a later one.
  state->has_gaps = true;
  if (call.turn != nullptr && call.turn->has_come()) state->nonblocking.skip_past(call.number);
}

int awaited_in_shared_memory(const Comm& comm) {
  const auto* state = static_cast<const CommState*>(comm.collective_state.get());
  if (state == nullptr) return no_rank;
  if (const int rank = state->blocking.awaited(); rank != no_rank) return rank;
  int rank = state->nonblocking.awaited();
  for (const Sequence& sequence : state->persistent) rank = std::max(rank, sequence.awaited());
  return rank;
}

}  // namespace plait::coll
