#include "launcher/plan/cores/binding.hpp"

#include <algorithm>
#include <cstdint>
#include <map>
#include <optional>
#include <tuple>

#include "base/error.hpp"
#include "launcher/plan/cores/homes.hpp"
#include "launcher/plan/hosts/mapping.hpp"

namespace plait {
namespace {

// As in Open MPI, mapping by a domain binds to it, unless PE=n says otherwise.
Level binding_level(const BindingRequest& request) {
  const bool wants_threads = request.threads_are_cores || request.map_by == Level::hwthread;
  if (request.bind_to != Level::automatic) return request.bind_to;
  if (is_domain(request.map_by) && request.cores_per_rank == 0) return request.map_by;
  return wants_threads ? Level::hwthread : Level::core;
}

// Hands out cores or hardware threads: those no other job has first, and the least used of its own last.
class UnitPool {
 public:
  UnitPool(std::vector<CpuSet> units, CoreClaims& claims) : claims_(claims) {
    for (CpuSet& cpus : units) units_.push_back({std::move(cpus)});
  }

  template <class IsNear>
  const CpuSet& take(IsNear is_near) {
    while (true) {
      const auto cost = [&](const Unit& unit) {
        return std::tuple(unit.uses, unit.is_another_jobs, !is_near(unit.cpus.front()));
      };
      Unit& best = *std::ranges::min_element(units_, {}, cost);
      if (best.uses == 0 && !best.is_another_jobs && !claims_.claim(best.cpus)) {
        best.is_another_jobs = true;
        continue;
      }
      is_shared_ |= best.uses++ > 0 || best.is_another_jobs;
      return best.cpus;
    }
  }

  bool is_shared() const { return is_shared_; }

 private:
  struct Unit {
    CpuSet cpus;
    int uses = 0;
    bool is_another_jobs = false;
  };

  std::vector<Unit> units_;
  CoreClaims& claims_;
  bool is_shared_ = false;
};

// What each rank takes: so many cores, or so many hardware threads.
struct RankWidth {
  Level unit = Level::core;
  int count = 1;
};

std::optional<RankWidth> width_of_rank(std::span<const Cpu> cpus, int ranks, const BindingRequest& request,
                                       Level level) {
  const std::vector<CpuSet> units = group_by(cpus, level);
  const int unit_count = static_cast<int>(units.size());
  if (request.cores_per_rank > 0) return RankWidth{level, std::min(request.cores_per_rank, unit_count)};
  if (request.shares_equally) return RankWidth{level, std::max(1, unit_count / ranks)};

  const int threads = std::max(1, request.threads_per_rank);
  const RankWidth whole_units{level, std::clamp(unit_count / ranks, 1, threads)};
  if (insists_on_binding(request)) return whole_units;
  if (ranks > unit_count || std::int64_t{ranks} * threads > std::ssize(cpus)) return std::nullopt;
  // Threads may fill a rank's hardware threads: eight ranks of four fit on 16 cores of two. Where the cores
  // differ, or do not divide, only hardware threads give every rank enough.
  const auto narrowest = std::ssize(std::ranges::min(units, {}, &CpuSet::size));
  return whole_units.count * narrowest >= threads ? whole_units : RankWidth{Level::hwthread, threads};
}

std::vector<CpuSet> bind_to_units(std::span<const Cpu> cpus, int ranks, const BindingRequest& request,
                                  Level level, CoreClaims& claims, std::vector<std::string>& warnings) {
  const auto width = width_of_rank(cpus, ranks, request, level);
  if (!width) return {};
  std::vector<CpuSet> units = group_by(cpus, width->unit);
  if (request.in_kernel_order)
    std::ranges::sort(units, {}, [](const CpuSet& unit) { return unit.front().number; });
  if (std::int64_t{ranks} * request.cores_per_rank > std::ssize(units)) {
    warnings.push_back(fmt::format("{} ranks of {} cores each do not fit on {} cores, so they share them",
                                   ranks, request.cores_per_rank, units.size()));
  }

  const Homes homes(cpus, ranks, request, width->unit);
  UnitPool pool(std::move(units), claims);
  std::vector<CpuSet> sets(ranks);
  for (int rank = 0; rank < ranks; ++rank) {
    for (int i = 0; i < width->count; ++i) {
      add_cpus(sets[rank], pool.take([&](const Cpu& cpu) { return homes.holds(rank, cpu); }));
    }
  }
  if (!pool.is_shared() || insists_on_binding(request)) return sets;
  claims.release();
  return {};
}

std::vector<CpuSet> bind_to_domains(std::span<const Cpu> cpus, int ranks, const BindingRequest& request,
                                    Level level) {
  const Homes homes(cpus, ranks, request, level);
  std::map<int, std::size_t> turns;  // in a home with several domains, by its first CPU
  std::vector<CpuSet> sets;
  sets.reserve(ranks);
  for (int rank = 0; rank < ranks; ++rank) {
    const std::vector<CpuSet> domains = group_by(homes.of(rank), level);
    const std::size_t turn = turns[homes.of(rank).front().number]++;
    sets.push_back(part_around(domains[turn % domains.size()].front(), cpus, level));
  }
  return sets;
}

// Hydra's counts, as in `-bind-to core -map-by core:2`: each rank starts so many parts after the one before.
std::vector<CpuSet> bind_in_strides(std::span<const Cpu> cpus, int ranks, const BindingRequest& request,
                                    Level level) {
  const bool is_mapped = request.map_by > Level::none;
  const std::size_t count = request.bind_to == Level::automatic ? request.parts_per_turn
                            : is_domain(level)                  ? request.parts_per_rank
                                                                : std::max(1, request.cores_per_rank);
  const std::size_t stride = is_mapped ? request.parts_per_turn : count;
  const std::vector<CpuSet> mapped = group_by(cpus, is_mapped ? request.map_by : level);
  const std::vector<CpuSet> bound = group_by(cpus, level);
  std::map<std::size_t, std::size_t> taken;  // by the ranks that started at the same part
  std::vector<CpuSet> sets(ranks);
  for (int rank = 0; rank < ranks; ++rank) {
    const std::size_t start = rank * stride % mapped.size();
    CpuSet stretch;
    for (std::size_t i = 0; i < std::min(stride, mapped.size()); ++i)
      add_cpus(stretch, mapped[(start + i) % mapped.size()]);
    const std::vector<CpuSet> choices = group_by(stretch, level);
    const int first =
        choices[std::exchange(taken[start], taken[start] + count) % choices.size()].front().at(level);
    const std::size_t index =
        std::ranges::find(bound, first, [&](const CpuSet& part) { return part.front().at(level); }) -
        bound.begin();
    for (std::size_t i = 0; i < std::min(count, bound.size()); ++i)
      add_cpus(sets[rank], bound[(index + i) % bound.size()]);
  }
  return sets;
}

void renumber(std::vector<CpuSet>& sets, Level level) {
  std::ranges::stable_sort(sets, {}, [](const CpuSet& set) { return set.front().thread; });
  if (!is_domain(level)) return;
  std::map<int, int> turns;
  std::multimap<int, CpuSet> by_turn;
  for (const CpuSet& set : sets) by_turn.emplace(turns[set.front().at(level)]++, set);
  std::ranges::transform(by_turn, sets.begin(), [](const auto& entry) { return entry.second; });
}

}  // namespace

bool insists_on_binding(const BindingRequest& request) {
  return request.bind_to != Level::automatic || request.cores_per_rank > 0 || is_domain(request.map_by) ||
         request.parts_per_turn > 1 || request.shares_equally;
}

std::vector<CpuSet> bind_ranks(std::span<const Cpu> cpus, int ranks, const BindingRequest& request,
                               CoreClaims& claims, std::vector<std::string>& warnings) {
  const Level level = binding_level(request);
  if (level == Level::none) return {};
  const bool has_stride = request.parts_per_turn > 1 || request.parts_per_rank > 1;
  std::vector<CpuSet> sets = has_stride ? bind_in_strides(cpus, ranks, request, level)
                             : is_domain(level)
                                 ? bind_to_domains(cpus, ranks, request, level)
                                 : bind_to_units(cpus, ranks, request, level, claims, warnings);
  if (request.rank_by != Level::automatic || request.ranks_per_part > 1) {
    renumber(sets, request.rank_by == Level::none ? request.map_by : request.rank_by);
  }
  return sets;
}

}  // namespace plait
