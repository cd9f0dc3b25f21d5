// How a team gets its shared area. Its first rank makes a region and offers it, and each rank either joins it
// or refuses. The area opens once all have joined, and a refusal tells all that it never will. Both facts
// last, so no rank depends on another's being in the same call.
//
// Whoever else refuses, a rank waits for the first one's answer. An offer that nobody took would stay mapped.

#include "collectives/algorithms.hpp"

namespace plait::coll {
namespace {

// Past both limits, the further communicators that a rank leads use messages. Only what is used takes real
// memory.
constexpr std::size_t most_shared_bytes = std::size_t{512} << 20;
constexpr std::size_t most_regions = 64;

// All ranks know it. The last part changes when the areas are closed.
std::uint64_t region_key(const Team& team) {
  const Comm& comm = team.call.comm;
  const auto lap = static_cast<std::uint8_t>((comm.collectives_made.blocking - 1) >> 32);
  return (comm.context() + team.state.number) << 8 | lap;
}

void refuse_region(const Team& team) {
  const int tag = tag_for_refusal(team.state.number, team.rank == 0 ? Refuser::leader : Refuser::member);
  for (int rank = 0; rank < team.size; ++rank) {
    const int peer = team.job_rank(rank);
    team.call.engine.revoke(team.call.context, tag, {&peer, 1}, {});
  }
  team.state.criteria.shares_memory = false;
}

// Takes note if such a rank has refused. Also true if this one has.
bool is_region_refused(const Team& team, Refuser refuser) {
  if (team.call.engine.is_revoked(team.call.context, tag_for_refusal(team.state.number, refuser))) {
    team.state.criteria.shares_memory = false;
  }
  return !team.state.criteria.shares_memory;
}

void offer_region(const Team& team) {
  const std::shared_ptr<RegionBudget>& budget = team.call.collectives.regions();
  const std::size_t bytes = SharedArea::bytes_for(team.size);
  if (budget->live_bytes + bytes > std::max(most_shared_bytes, most_regions * bytes))
    return refuse_region(team);
  const std::vector<int> members = team.state.group.job_ranks();
  auto region =
      team.call.engine.shared_memory()->create(region_key(team), bytes, std::span(members).subspan(1));
  team.state.area = std::make_unique<SharedArea>(team, std::move(region), budget);
}

void take_offer_if_there(const Team& team) {
  if (auto region = team.call.engine.shared_memory()->attach(team.job_rank(0), region_key(team)))
    team.state.area = std::make_unique<SharedArea>(team, std::move(region), nullptr);
}

// False while the offer is on its way.
bool join_or_refuse(const Team& team) noexcept {
  try {
    if (!team.state.area && team.state.criteria.shares_memory)
      (team.rank == 0 ? offer_region : take_offer_if_there)(team);
  } catch (...) {
    const Fault cause = Fault::of_current_exception();
    refuse_region(team);
    unless_out_of_memory([&] {
      team.call.job().warn(fmt::format("a communicator's collectives will be slower: {}", cause.message()));
    });
  }
  team.state.awaits_region = !team.state.area && !is_region_refused(team, Refuser::leader);
  return !team.state.awaits_region;
}

// A rank that is lost may have refused.
const Fault* obstacle_to_opening(const Team& team, unsigned shortages_before) {
  const FailurePath& failures = team.call.engine.failures();
  for (int rank = 0; rank < team.size; ++rank) {
    const unsigned since = rank == 0 && team.state.awaits_region ? shortages_before : failures.shortages();
    if (const Fault* fault = failures.obstacle(team.job_rank(rank), team.call.context, since)) return fault;
  }
  return nullptr;
}

}  // namespace

Task open_area(Team team) {
  Call& call = team.call;
  TeamState& state = team.state;
  const SetupTimer timer(call);
  const auto has_answered = [&team] { return join_or_refuse(team); };
  const auto is_settled = [&team] {
    return team.state.area->try_to_open() || is_region_refused(team, Refuser::member) ||
           is_region_refused(team, Refuser::leader);  // it can fail after it has made the offer
  };
  const auto obstacle = [&team, shortages = call.engine.failures().shortages()] {
    return obstacle_to_opening(team, shortages);
  };

  co_await Until(call, has_answered, obstacle);
  if (state.area && state.area->try_to_open()) co_return state.area->wake(everyone);
  if (state.area) co_await Until(call, is_settled, obstacle);
  if (state.criteria.shares_memory) co_return;
  state.area.reset();
  call.engine.forget_revocations(call.context, tag_for_refusal(state.number, Refuser::member),
                                 tag_for_refusal(state.number, Refuser::leader));
}

}  // namespace plait::coll
