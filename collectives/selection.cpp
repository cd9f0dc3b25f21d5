#include "collectives/selection.hpp"

#include <algorithm>
#include <string>

#include "base/error.hpp"
#include "base/text.hpp"

namespace plait::coll {
namespace {

constexpr std::array<std::string_view, collective_kinds> collective_names{
    "barrier",  "bcast",     "gather", "gatherv",   "scatter",        "scatterv", "allgather", "allgatherv",
    "alltoall", "alltoallv", "reduce", "allreduce", "reduce_scatter", "scan",     "exscan",    "neighbor"};

constexpr std::array<std::string_view, algorithm_kinds> algorithm_names{"linear",
                                                                        "binomial",
                                                                        "knomial",
                                                                        "chain",
                                                                        "recursive_doubling",
                                                                        "recursive_multiplying",
                                                                        "bruck",
                                                                        "ring",
                                                                        "pairwise",
                                                                        "halving",
                                                                        "scatter_allgather",
                                                                        "reduce_bcast",
                                                                        "allreduce",
                                                                        "shared_slots",
                                                                        "shared_slices",
                                                                        "hierarchical"};

constexpr std::size_t kib = 1024;

struct Rule {
  Collective collective;
  Algorithm algorithm;
  bool (*holds)(const Criteria&);
};

// Whether the data is long enough to pay for the time that a chain takes to fill.
constexpr bool fills_chain(const Criteria& criteria, std::size_t bytes_per_rank) {
  return criteria.bytes >= criteria.ranks * bytes_per_rank * std::max(48, criteria.ranks) / 48;
}

#define WHEN(condition) []([[maybe_unused]] const Criteria& s) -> bool { return condition; }

using enum Algorithm;
using C = Collective;

// The first rule that holds, and whose algorithm can run, wins. An operation's last rule can always run.
// One that never holds is there to be forced. docs/collectives.md says where the bounds come from.
constexpr std::array rules{
    Rule{C::barrier, hierarchical, WHEN(s.hosts > 1 || s.ranks > 32)},
    Rule{C::barrier, shared_slots, WHEN(true)},
    Rule{C::barrier, recursive_multiplying, WHEN(s.hosts > 1 || s.crowded)},
    Rule{C::barrier, recursive_doubling, WHEN(true)},

    Rule{C::bcast, hierarchical, WHEN(s.hosts > 1 || s.ranks > 32)},
    Rule{C::bcast, shared_slots, WHEN(true)},
    Rule{C::bcast, linear, WHEN(s.ranks == 2 && (s.hosts == 1 || s.bytes <= 64 * kib))},
    Rule{C::bcast, linear, WHEN(s.ranks <= 11 && s.ranks * s.bytes <= 32 * kib)},
    Rule{C::bcast, knomial, WHEN(s.bytes <= 4 * kib)},
    Rule{C::bcast, chain, WHEN(s.bytes >= 48 * kib && fills_chain(s, 10 * kib))},
    Rule{C::bcast, scatter_allgather, WHEN(s.bytes >= 20 * kib || s.ranks <= 8)},
    Rule{C::bcast, binomial, WHEN(true)},

    Rule{C::gather, hierarchical, WHEN(s.hosts > 1 && s.bytes <= 4 * kib)},
    Rule{C::gather, shared_slots, WHEN(s.bytes <= 64 * kib || s.crowded)},
    Rule{C::gather, knomial, WHEN(s.ranks > 14 && s.bytes <= kib)},
    Rule{C::gather, binomial, WHEN(false)},
    Rule{C::gather, linear, WHEN(true)},
    Rule{C::gatherv, linear, WHEN(true)},

    Rule{C::scatter, hierarchical, WHEN(s.hosts > 1 && s.bytes <= 4 * kib)},
    Rule{C::scatter, shared_slots, WHEN(s.bytes <= 64 * kib || s.crowded)},
    Rule{C::scatter, knomial, WHEN(s.ranks > 14 && s.bytes <= kib)},
    Rule{C::scatter, binomial, WHEN(false)},
    Rule{C::scatter, linear, WHEN(true)},
    Rule{C::scatterv, linear, WHEN(true)},

    Rule{C::allgather, hierarchical, WHEN(s.hosts > 1)},
    Rule{C::allgather, shared_slots, WHEN(true)},
    Rule{C::allgather, linear, WHEN(s.ranks <= 8)},
    Rule{C::allgather, ring, WHEN(s.bytes >= 256 * kib)},
    Rule{C::allgather, bruck, WHEN(true)},

    Rule{C::allgatherv, hierarchical, WHEN(s.hosts > 1)},
    Rule{C::allgatherv, linear, WHEN(s.ranks <= 8)},
    Rule{C::allgatherv, ring, WHEN(s.bytes >= 256 * kib)},
    Rule{C::allgatherv, bruck, WHEN(true)},

    Rule{C::alltoall, hierarchical, WHEN(s.hosts > 1 && s.bytes <= 128)},
    Rule{C::alltoall, shared_slots, WHEN(true)},
    Rule{C::alltoall, bruck, WHEN(s.ranks > 8 && s.bytes <= 256)},
    Rule{C::alltoall, linear, WHEN(true)},
    Rule{C::alltoallv, linear, WHEN(true)},

    Rule{C::reduce, hierarchical, WHEN(s.hosts > 1 || (s.ranks > 32 && s.bytes <= kib))},
    Rule{C::reduce, shared_slices, WHEN(!s.crowded && s.ranks > 2 && s.ranks * s.bytes > 8 * kib)},
    Rule{C::reduce, shared_slots, WHEN(true)},
    Rule{C::reduce, linear, WHEN(s.ranks <= 11 && s.bytes <= 2 * kib)},
    Rule{C::reduce, knomial, WHEN(s.bytes <= 4 * kib)},
    Rule{C::reduce, chain, WHEN(s.ranks == 2 || (s.bytes >= 48 * kib && fills_chain(s, 14 * kib)))},
    Rule{C::reduce, pairwise,
         WHEN(s.ranks <= 20 && s.bytes >= std::size_t{800} * s.ranks && s.bytes <= 96 * kib)},
    Rule{C::reduce, halving, WHEN(s.bytes >= 12 * kib)},
    Rule{C::reduce, pairwise, WHEN(s.bytes >= 4 * kib * s.ranks)},
    Rule{C::reduce, binomial, WHEN(true)},

    Rule{C::allreduce, ring,
         WHEN(s.hosts > 2 && s.hosts < s.ranks && s.hosts_in_order && !s.crowded && s.bytes >= 256 * kib &&
              s.bytes >= 2 * kib * s.ranks)},
    Rule{C::allreduce, hierarchical, WHEN(s.hosts > 1 || (s.ranks > 32 && s.bytes <= kib))},
    Rule{C::allreduce, shared_slices, WHEN(s.ranks > 32 || s.ranks * s.bytes > 8 * kib)},
    Rule{C::allreduce, shared_slots, WHEN(true)},
    Rule{C::allreduce, reduce_bcast,
         WHEN(s.ranks > 2 && s.hosts < s.ranks && s.crowded && s.bytes <= 32 * kib)},
    Rule{C::allreduce, recursive_multiplying, WHEN(s.hosts > 1 && s.bytes <= 2 * kib)},
    Rule{C::allreduce, recursive_doubling, WHEN(s.ranks == 2 && s.bytes <= 128 * kib)},
    Rule{C::allreduce, ring, WHEN(s.bytes > 128 * kib && s.bytes >= 28 * kib * s.ranks)},
    Rule{C::allreduce, pairwise, WHEN(s.bytes > 128 * kib && s.bytes >= 2 * kib * s.ranks)},
    Rule{C::allreduce, pairwise,
         WHEN(s.ranks <= 20 && s.bytes >= s.ranks * kib && s.bytes > 4 * kib && s.bytes <= 64 * kib)},
    Rule{C::allreduce, halving, WHEN(s.bytes >= 20 * kib)},
    Rule{C::allreduce, pairwise, WHEN(s.bytes >= 4 * kib * s.ranks)},
    Rule{C::allreduce, recursive_doubling, WHEN(true)},

    Rule{C::reduce_scatter, hierarchical, WHEN(s.hosts > 1 && s.bytes > 2 * kib)},
    Rule{C::reduce_scatter, allreduce, WHEN(s.bytes <= 2 * kib || (s.hosts > 1 && s.ranks > 2 * s.hosts))},
    Rule{C::reduce_scatter, ring, WHEN(s.bytes >= 256 * kib * s.ranks)},
    Rule{C::reduce_scatter, halving, WHEN(s.ranks > 8)},
    Rule{C::reduce_scatter, pairwise, WHEN(true)},

    Rule{C::scan, chain, WHEN(s.bytes >= 8 * kib * s.ranks && s.predefined)},
    Rule{C::scan, recursive_doubling, WHEN(true)},
    Rule{C::exscan, chain, WHEN(s.bytes >= 8 * kib * s.ranks && s.predefined)},
    Rule{C::exscan, recursive_doubling, WHEN(true)},

    Rule{C::neighbor, linear, WHEN(true)},
};

#undef WHEN

static_assert(std::ranges::is_sorted(rules, {}, &Rule::collective));

bool can_run(Collective collective, Algorithm algorithm, const Criteria& criteria, bool reproducible) {
  const bool is_scan = collective == C::scan || collective == C::exscan;
  const bool reduces =
      collective == C::reduce || collective == C::allreduce || collective == C::reduce_scatter;
  const bool any_order = !reduces || (criteria.commutative && !reproducible);
  const bool can_cut = criteria.predefined || collective == C::reduce_scatter;
  const bool shares = criteria.shares_memory && criteria.hosts == 1 && criteria.ranks > 1 &&
                      criteria.ranks <= most_sharers && criteria.even;
  const int domains = criteria.hosts > 1 ? criteria.hosts : criteria.packages;
  switch (algorithm) {
    case hierarchical:
      return domains > 1 && domains < criteria.ranks && any_order &&
             (criteria.even || collective == C::allgather || collective == C::allgatherv);
    case shared_slots:
      return shares && (can_cut || criteria.bytes <= largest_slot);
    case shared_slices:
      return shares && can_cut;
    case chain:
      return is_scan ? !reproducible : any_order;
    case ring:
    case halving:
      return can_cut && any_order;
    case pairwise:
      return can_cut;
    default:
      return true;
  }
}

template <class Value>
Value find_by_name(std::string_view name, const std::vector<Value>& values, std::string_view what) {
  std::vector<std::string> names;
  for (const Value value : values) {
    if (name_of(value) == name) return value;
    names.emplace_back(name_of(value));
  }
  fail(ErrorClass::arg, "PLAIT_ALGORITHMS: '{}' is not {}; did you mean '{}'? The names are: {}", name, what,
       nearest(name, names), join(names, ", "));
}

}  // namespace

std::string_view name_of(Collective collective) {
  return collective_names[static_cast<std::size_t>(collective)];
}
std::string_view name_of(Algorithm algorithm) { return algorithm_names[static_cast<std::size_t>(algorithm)]; }

std::vector<Collective> all_collectives() {
  std::vector<Collective> collectives(collective_kinds);
  for (std::size_t kind = 0; kind < collective_kinds; ++kind)
    collectives[kind] = static_cast<Collective>(kind);
  return collectives;
}

std::vector<Algorithm> algorithms_of(Collective collective) {
  std::vector<Algorithm> algorithms;
  for (const Rule& rule : rules) {
    if (rule.collective == collective) algorithms.push_back(rule.algorithm);
  }
  std::sort(algorithms.begin(), algorithms.end());
  algorithms.erase(std::unique(algorithms.begin(), algorithms.end()), algorithms.end());
  return algorithms;
}

Selector::Selector(const Settings& settings) : reproducible_(settings.reproducible) {
  for (const std::string& entry : settings.algorithms) {
    const std::vector<std::string> sides = plait::split(lower_case(entry), "=");
    if (sides.size() != 2) {
      fail(ErrorClass::arg,
           "PLAIT_ALGORITHMS: '{}' is not of the form collective=algorithm, such as allreduce=ring", entry);
    }
    const Collective collective = find_by_name(sides[0], all_collectives(), "a collective");
    forced_[static_cast<std::size_t>(collective)].push_back(
        find_by_name(sides[1], algorithms_of(collective), "an algorithm for " + sides[0]));
  }
}

Algorithm Selector::choose(Collective collective, const Criteria& criteria) const {
  for (const Algorithm forced : forced_[static_cast<std::size_t>(collective)]) {
    if (can_run(collective, forced, criteria, reproducible_)) return forced;
  }
  const auto first = std::ranges::lower_bound(rules, collective, {}, &Rule::collective);
  return std::find_if(first, rules.end(),
                      [&](const Rule& rule) {
                        return rule.holds(criteria) &&
                               can_run(collective, rule.algorithm, criteria, reproducible_);
                      })
      ->algorithm;
}

bool Selector::is_forced(Collective collective, Algorithm algorithm) const {
  return std::ranges::count(forced_[static_cast<std::size_t>(collective)], algorithm) != 0;
}

}  // namespace plait::coll
