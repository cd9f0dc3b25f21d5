#include "launcher/plan/spawn/spawn_placement.hpp"

#include <algorithm>
#include <cstdint>
#include <set>
#include <tuple>

#include "base/error.hpp"
#include "launcher/plan/limits.hpp"
#include "launcher/plan/wording.hpp"

namespace plait {
namespace {

class SpawnDealer {
 public:
  SpawnDealer(const SpawnDemand& demand, const HostPool& pool, std::vector<SlotUse>& uses)
      : demand_(demand), pool_(pool), uses_(uses), taken_(demand.candidates.size()) {}

  // `reserved` is the least that later programs need.
  int choose_count(std::int64_t spare_slots, std::int64_t reserved) const {
    std::int64_t room = 0;
    std::int64_t free = spare_slots;
    for (const SpawnDemand::Candidate& candidate : demand_.candidates) {
      const PoolHost& host = pool_[candidate.host];
      room += room_on(candidate.host);
      free += candidate.is_counted    ? candidate.listed
              : host.has_stated_slots ? host.slots - uses_[candidate.host].ranks
                                      : max_slots;
    }
    const std::span<const int> counts = demand_.counts;
    const auto past = std::ranges::upper_bound(counts, std::min(room, free) - reserved);
    if (past != counts.begin() && past[-1] > 0) return past[-1];
    const auto least = std::ranges::upper_bound(counts, 0);
    if (least != counts.end() && *least <= room) return *least;
    if (counts.front() == 0) return 0;
    if (demand_.candidates.empty()) fail("no host is left for it");
    fail(
        "{} {} not fit: {} leaves room for {} on {}; ask for fewer ranks or more hosts, or give the key soft",
        counted(*least, "rank"), *least == 1 ? "does" : "do",
        demand_.may_oversubscribe ? "max_slots" : "--nooversubscribe", room,
        counted(demand_.candidates.size(), "host"));
  }

  std::vector<std::size_t> deal(int count) {
    std::set<Turn> turns;
    const auto queue = [&](std::size_t index) {
      if (room_on(demand_.candidates[index].host) > 0) turns.insert(turn_of(index));
    };
    for (std::size_t index = 0; index < taken_.size(); ++index) queue(index);
    std::vector<std::size_t> picks;
    while (std::ssize(picks) < count) {
      const auto index = std::get<std::size_t>(turns.extract(turns.begin()).value());
      picks.push_back(index);
      ++taken_[index];
      SlotUse& use = uses_[demand_.candidates[index].host];
      use = {use.ranks + 1, use.lasting + 1};
      queue(index);
    }
    if (!demand_.by_node) std::ranges::sort(picks);
    for (std::size_t& pick : picks) pick = demand_.candidates[pick].host;
    return picks;
  }

 private:
  // How often the host has been filled; what decides among hosts that are equal in that; the candidate.
  using Turn = std::tuple<int, double, std::size_t>;

  int room_on(std::size_t index) const {
    const PoolHost& host = pool_[index];
    const int most = demand_.may_oversubscribe ? host.most_ranks.value_or(max_slots) : host.slots;
    return std::max(0, most - uses_[index].ranks);
  }

  // Beyond the free slots, ranks go first where others may be about to exit.
  Turn turn_of(std::size_t index) const {
    const SpawnDemand::Candidate& candidate = demand_.candidates[index];
    const int taken = taken_[index];
    const double order = demand_.by_node ? taken : 0;
    if (candidate.listed > 0) return {taken / candidate.listed, order, index};
    const SlotUse& use = uses_[candidate.host];
    const int slots = pool_[candidate.host].slots;
    return {use.ranks / slots, use.ranks < slots ? order : static_cast<double>(use.lasting) / slots, index};
  }

  const SpawnDemand& demand_;
  const HostPool& pool_;
  std::vector<SlotUse>& uses_;
  std::vector<int> taken_;  // by each candidate
};

}  // namespace

std::vector<std::vector<std::size_t>> place_spawn(std::span<const SpawnDemand> demands, const HostPool& pool,
                                                  std::vector<SlotUse> uses, int spare_slots) {
  std::int64_t reserved = 0;
  for (const SpawnDemand& demand : demands) reserved += demand.counts.front();
  std::vector<std::vector<std::size_t>> places;
  for (const SpawnDemand& demand : demands) {
    reserved -= demand.counts.front();
    SpawnDealer dealer(demand, pool, uses);
    places.push_back(dealer.deal(dealer.choose_count(spare_slots, reserved)));
  }
  return places;
}

}  // namespace plait
