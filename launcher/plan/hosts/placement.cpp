#include "launcher/plan/hosts/placement.hpp"

#include <algorithm>
#include <cstdint>
#include <map>

#include "base/error.hpp"
#include "launcher/plan/cores/topology.hpp"
#include "launcher/plan/limits.hpp"
#include "launcher/plan/wording.hpp"

namespace plait {
namespace {

// For each rank in turn, an index into a program's offers.
using Picks = std::vector<std::size_t>;

// A host as one program sees it. All three numbers count the ranks of earlier programs too.
struct Candidate {
  std::int64_t share = 0;  // what it takes before any host is oversubscribed
  std::int64_t most = 0;
  std::int64_t taken = 0;
};

// Deals one program's ranks to the hosts that are offered to it.
class Dealer {
 public:
  // Other hosts are taken to have as many sockets or cores as this one.
  Dealer(const Mapping& mapping, const Allocation::Offers& offers, const std::vector<HostPlan>& hosts,
         std::int64_t objects_per_host)
      : mapping_(mapping), objects_per_host_(objects_per_host) {
    const std::int64_t per_host = mapping.ranks_per_object.value_or(0) * objects_per_host;
    for (const Allocation::Offer& offer : offers.hosts) {
      std::int64_t most = mapping.may_oversubscribe() ? offer.most_ranks.value_or(max_slots) : offer.slots;
      if (per_host > 0 && !mapping.wraps) most = std::min(most, per_host);
      candidates_.push_back(
          {per_host > 0 ? per_host : offer.slots, most, std::ssize(hosts[offer.host].ranks)});
    }
    if (per_host == 0 && !takes_turns()) order_ = offers.order;
  }

  std::int64_t slots() const {
    std::int64_t sum = 0;
    for (const HostList::Entry& entry : order_) sum += entry.slots;
    if (!order_.empty()) return sum;
    for (const Candidate& candidate : candidates_) sum += candidate.share;
    return sum;
  }

  Picks deal(std::int64_t ranks) {
    check_room(ranks);
    ranks_ = ranks;
    if (order_.empty()) {
      deal_in_rounds();
    } else {
      deal_in_order();
    }
    return std::move(picks_);
  }

 private:
  bool takes_turns() const { return mapping_.by_node || (mapping_.spans && !mapping_.ranks_per_object); }

  void check_room(std::int64_t ranks) const {
    std::int64_t room = 0;
    for (const Candidate& candidate : candidates_)
      room += std::max<std::int64_t>(0, candidate.most - candidate.taken);
    if (ranks <= room) return;
    const char* cause = !mapping_.may_oversubscribe()                  ? "--nooversubscribe"
                        : mapping_.ranks_per_object && !mapping_.wraps ? "the count per host, or max_slots,"
                                                                       : "max_slots";
    fail("{} ranks do not fit: {} leaves room for {} on {}; ask for fewer ranks or more hosts", ranks, cause,
         room, counted(candidates_.size(), "host"));
  }

  void fill(std::size_t index, std::int64_t holding) {
    Candidate& candidate = candidates_[index];
    for (; candidate.taken < std::min(candidate.most, holding) && std::ssize(picks_) < ranks_;
         ++candidate.taken) {
      picks_.push_back(index);
    }
  }

  void deal_in_order() {
    std::vector<std::int64_t> holdings(candidates_.size());
    for (std::size_t next = 0; std::ssize(picks_) < ranks_; next = (next + 1) % order_.size()) {
      const auto& [host, slots] = order_[next];
      fill(host, holdings[host] += slots);
    }
  }

  void deal_in_rounds() {
    const std::int64_t largest_share = std::ranges::max(candidates_, {}, &Candidate::share).share;
    for (std::int64_t round = 1; std::ssize(picks_) < ranks_; ++round) {
      for (std::size_t i = 0; i < candidates_.size(); ++i)
        fill(i, holding_after(round, candidates_[i].share, largest_share));
    }
    // Open MPI keeps a host's ranks consecutive, even when it has more of them than slots.
    if (!mapping_.by_node && (!mapping_.wraps || takes_turns())) std::ranges::sort(picks_);
  }

  // How many ranks a host holds after a round; the first is round 1.
  std::int64_t holding_after(std::int64_t round, std::int64_t share, std::int64_t largest_share) const {
    if (!takes_turns()) return mapping_.wraps ? share * round : share + round - 1;
    const std::int64_t step = mapping_.by_node ? 1 : objects_per_host_;
    const std::int64_t rounds_to_fill = (largest_share + step - 1) / step;
    return std::min(round * step, share) + std::max<std::int64_t>(0, round - rounds_to_fill);
  }

  const Mapping& mapping_;
  const std::int64_t objects_per_host_;
  std::vector<Candidate> candidates_;
  std::span<const HostList::Entry> order_;
  std::int64_t ranks_ = 0;
  Picks picks_;
};

std::int64_t parts_of_host(Level level, const BindingRequest& binding, const Machine& machine) {
  return level > Level::none ? machine.count_usable(level, binding) : 1;
}

// Each host keeps its number of ranks.
void renumber_over_hosts(Picks& picks, const CommandLine& line, const Machine& machine) {
  using enum Mapping::Ranking;
  if (line.mapping.ranking == as_mapped || !line.mapping.rank_file.empty()) return;
  std::ranges::sort(picks);
  if (line.mapping.ranking == by_slot) return;
  const BindingRequest& binding = line.job.binding;
  const std::int64_t step =
      line.mapping.ranking == by_node
          ? 1
          : parts_of_host(is_domain(binding.rank_by) ? binding.rank_by : binding.map_by, binding, machine);
  std::map<std::size_t, std::int64_t> counts;
  std::multimap<std::int64_t, std::size_t> by_turn;
  for (const std::size_t pick : picks) by_turn.emplace(counts[pick]++ / step, pick);
  std::ranges::transform(by_turn, picks.begin(), [](const auto& entry) { return entry.second; });
}

void pin_by_rank_file(std::vector<HostPlan>& hosts, std::span<const RankPlace> places, bool binds) {
  for (HostPlan& host : hosts) {
    for (const RankPlan& rank : host.ranks) {
      if (rank.rank >= std::ssize(places))
        fail("the rank file has no line for rank {}; list every rank, or ask for {}", places.size(),
             places.size());
      if (binds) host.pinned.push_back(places[rank.rank].cpus);
    }
  }
}

}  // namespace

std::vector<HostPlan> place_ranks(const CommandLine& line, Allocation allocation, const Machine& machine) {
  const bool has_rank_file = !line.mapping.rank_file.empty();
  const Mapping plain;
  const Mapping& mapping = has_rank_file ? plain : line.mapping;
  const std::int64_t objects = mapping.ranks_per_object || mapping.spans
                                   ? parts_of_host(mapping.object, line.job.binding, machine)
                                   : 1;
  int size = 0;
  for (int index = 0; index < std::ssize(line.programs); ++index) {
    const ProgramRequest& program = line.programs[index];
    const Allocation::Offers& offers = *allocation.offers[index];
    Dealer dealer(mapping, offers, allocation.hosts, objects);
    const bool takes_all =
        line.programs.size() == 1 || !program.host_lists.empty() || !program.host_file.empty();
    const std::int64_t ranks = program.ranks ? *program.ranks : takes_all ? dealer.slots() : 1;
    if (size + ranks > max_slots) fail("the job has more than the limit of {} ranks", max_slots);

    Picks picks = dealer.deal(ranks);
    renumber_over_hosts(picks, line, machine);
    for (const std::size_t pick : picks)
      allocation.hosts[offers.hosts[pick].host].ranks.push_back({size++, index});
  }
  if (has_rank_file)
    pin_by_rank_file(allocation.hosts, line.mapping.rank_file, line.job.binding.bind_to != Level::none);
  return std::move(allocation.hosts);
}

}  // namespace plait
