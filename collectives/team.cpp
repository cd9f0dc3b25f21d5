#include "collectives/team.hpp"

#include <algorithm>
#include <numeric>
#include <unordered_map>

#include "collectives/collectives.hpp"
#include "collectives/shared_area.hpp"

namespace plait::coll {
namespace {

// Gives each distinct key the next number.
class Numbering {
 public:
  int number_of(int key) {
    if (numbers_.empty() || key != latest_key_) latest_ = numbers_.try_emplace(key, size()).first->second;
    latest_key_ = key;
    return latest_;
  }
  int size() const { return static_cast<int>(numbers_.size()); }

 private:
  std::unordered_map<int, int> numbers_;
  int latest_key_ = 0;
  int latest_ = 0;
};

std::unique_ptr<Levels> make_levels(const PeerDirectory& peers, const TeamState& state) {
  const Group& group = state.group;
  auto levels = std::make_unique<Levels>();
  Numbering numbering;
  std::vector<int> domain_of(group.size());
  std::vector<int> leaders;
  for (int rank = 0; rank < group.size(); ++rank) {
    const int member = group.job_rank(rank);
    domain_of[rank] =
        numbering.number_of(state.criteria.hosts > 1 ? peers.host_of(member) : peers.package_of(member));
    if (numbering.size() > std::ssize(leaders)) leaders.push_back(member);
  }

  std::vector<Count>& starts = levels->starts;
  starts.resize(leaders.size() + 1);
  for (const int domain : domain_of) ++starts[domain + 1];
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  std::vector<Count> next = starts;
  std::vector<int> order(group.size());
  for (int rank = 0; rank < group.size(); ++rank) order[next[domain_of[rank]]++] = rank;
  levels->is_blocked = std::is_sorted(order.begin(), order.end());

  const int own = domain_of[state.rank];
  std::vector<int> mates;
  for (Count at = starts[own]; at < starts[own + 1]; ++at) mates.push_back(group.job_rank(order[at]));
  levels->order = Group(std::move(order));
  levels->local =
      std::make_unique<TeamState>(peers, Group(std::move(mates)), levels->place_of(state.rank).rank);
  levels->local->number = state.number + 2;
  levels->leaders = std::make_unique<TeamState>(peers, Group(std::move(leaders)), own);
  levels->leaders->criteria.shares_memory = false;  // a root may take any leader's place
  return levels;
}

const Levels& levels_of(const Team& team) {
  if (!team.state.levels) {
    const SetupTimer timer(team.call);
    team.state.levels = make_levels(team.call.engine.peers(), team.state);
  }
  return *team.state.levels;
}

// All that may share memory.
template <class Action>
void for_each_team(Comm& comm, const Action& action) {
  const auto* kept = static_cast<const CommState*>(comm.collective_state.get());
  if (kept == nullptr) return;
  for (TeamState* state : {kept->own.get(), kept->both.get()}) {
    for (; state != nullptr; state = state->levels ? state->levels->local.get() : nullptr) action(*state);
  }
}

}  // namespace

TeamState::TeamState(const PeerDirectory& peers, Group members, int own_rank)
    : group(std::move(members)), rank(own_rank) {
  Numbering hosts;
  for (int each = 0; each < group.size(); ++each) {
    const int known = hosts.size();
    const int host = hosts.number_of(peers.host_of(group.job_rank(each)));
    if (host == known) criteria.crowded |= peers.is_crowded(group.job_rank(each));
    if (host < known - 1) criteria.hosts_in_order = false;
  }
  criteria.ranks = group.size();
  criteria.hosts = hosts.size();
  criteria.shares_memory = hosts.size() == 1 && group.size() > 1;
  if (hosts.size() > 1) return;

  Numbering packages;
  bool all_bound = true;
  for (const int member : group.job_ranks()) {
    criteria.shares_memory &= peers.shares_memory(member);
    all_bound &= peers.package_of(member) >= 0;
    packages.number_of(peers.package_of(member));
  }
  if (all_bound) criteria.packages = packages.size();
}

TeamState::~TeamState() = default;

Levels::Place Levels::place_of(int rank) const {
  const int position = order.rank_of(rank);
  const auto start = std::upper_bound(starts.begin(), starts.end(), position) - 1;
  return {static_cast<int>(start - starts.begin()), static_cast<int>(position - *start)};
}

Subteams::Subteams(const Team& team, int root)
    : levels(levels_of(team)), local(team.call, *levels.local), leaders(team.call, *levels.leaders) {
  const Levels::Place place = levels.place_of(root);
  leaders.replaced = leaders_root = place.domain;
  leaders.replacement = team.job_rank(root);
  if (place.domain == leaders.rank) local_root = place.rank;
  leads = local.rank == local_root;
}

int TeamState::awaited() const {
  if (awaits_region) return group.job_rank(0);
  if (area && area->awaited() != no_rank) return area->awaited();
  return levels ? levels->local->awaited() : no_rank;
}

void skip_shared_steps(const Call& call) noexcept {
  for_each_team(call.comm, [&call](TeamState& state) {
    state.awaits_region = false;
    if (state.area) state.area->skip_rest_of(call);
  });
}

void close_shared_areas(Comm& comm) noexcept {
  for_each_team(comm, [](TeamState& state) {
    state.area.reset();
    state.latest = {};
  });
}

std::unique_ptr<TeamState> make_team(Call& call, Group members) {
  const SetupTimer timer(call);
  const int rank = members.rank_of(call.job().rank());
  return std::make_unique<TeamState>(call.engine.peers(), std::move(members), rank);
}

TeamState& make_own_team(Call& call) {
  return *(state_of(call.comm).own = make_team(call, call.comm.group()));
}

Team whole_team_of(Call& call) {
  if (!call.comm.is_inter()) return team_of(call);
  std::unique_ptr<TeamState>& both = state_of(call.comm).both;
  if (!both) {
    const Group& own = call.comm.group();
    const Group& other = call.comm.peers();
    both = make_team(call,
                     own.job_rank(0) < other.job_rank(0) ? own.united_with(other) : other.united_with(own));
    both->number = 1;
  }
  return {call, *both};
}

}  // namespace plait::coll
