#include "launcher/plan/binding.hpp"

#include <algorithm>
#include <cstdint>
#include <optional>
#include <tuple>

#include "base/error.hpp"
#include "launcher/plan/command_line.hpp"

namespace plait {
namespace {

bool is_domain(Level level) { return level == Level::numa || level == Level::socket; }

// As in Open MPI, mapping by a socket or a NUMA domain binds to it, unless PE=n says otherwise.
Level binding_level(const BindingRequest& request) {
  const bool wants_threads = request.threads_are_cores || request.map_by == Level::hwthread;
  if (request.bind_to != Level::automatic) return request.bind_to;
  if (is_domain(request.map_by) && request.cores_per_rank == 0) return request.map_by;
  return wants_threads ? Level::hwthread : Level::core;
}

// Which part of the host each rank would like to be in.
class Homes {
 public:
  Homes(std::span<const Cpu> cpus, int ranks, const BindingRequest& request)
      : ranks_(ranks), in_turn_(request.map_by != Level::automatic) {
    // By default more than two ranks are spread out, in blocks, so that they use all the memory channels.
    const Level bound = binding_level(request);
    const Level spread = is_domain(bound) ? bound : ranks > 2 ? Level::numa : Level::none;
    level_ = in_turn_ ? request.map_by : spread;
    domains_ = group_by(cpus, level_);
  }

  const CpuSet& of(int rank) const {
    return domains_[in_turn_ ? rank % domains_.size() : rank * domains_.size() / ranks_];
  }
  bool holds(int rank, const Cpu& cpu) const {
    return !is_domain(level_) || cpu.at(level_) == of(rank).front().at(level_);
  }

 private:
  std::size_t ranks_;
  bool in_turn_;
  Level level_ = Level::none;
  std::vector<CpuSet> domains_;
};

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

std::vector<CpuSet> bind_to_domains(std::span<const Cpu> cpus, int ranks, Level level, const Homes& homes) {
  std::vector<CpuSet> sets(ranks);
  for (int rank = 0; rank < ranks; ++rank) {
    const int domain = homes.of(rank).front().at(level);
    std::ranges::copy_if(cpus, std::back_inserter(sets[rank]),
                         [&](auto& cpu) { return cpu.at(level) == domain; });
  }
  return sets;
}

// Threads may fill a rank's hardware threads: eight ranks of four fit on 16 cores of two.
std::optional<int> units_per_rank(const BindingRequest& request, int ranks, int units, int cpus) {
  if (request.cores_per_rank > 0) return std::min(request.cores_per_rank, units);
  const bool fits = ranks <= units && std::int64_t{ranks} * std::max(1, request.threads_per_rank) <= cpus;
  if (!fits && !insists_on_binding(request)) return std::nullopt;
  return std::clamp(units / ranks, 1, std::max(1, request.threads_per_rank));
}

}  // namespace

bool insists_on_binding(const BindingRequest& request) {
  return request.bind_to != Level::automatic || request.cores_per_rank > 0 || is_domain(request.map_by);
}

std::vector<CpuSet> bind_ranks(std::span<const Cpu> cpus, int ranks, const BindingRequest& request,
                               CoreClaims& claims, std::vector<std::string>& warnings) {
  const Level level = binding_level(request);
  if (level == Level::none) return {};
  const Homes homes(cpus, ranks, request);
  if (is_domain(level)) return bind_to_domains(cpus, ranks, level, homes);

  std::vector<CpuSet> units = group_by(cpus, level);
  const int unit_count = static_cast<int>(units.size());
  const auto width = units_per_rank(request, ranks, unit_count, static_cast<int>(cpus.size()));
  if (!width) return {};
  if (std::int64_t{ranks} * request.cores_per_rank > unit_count) {
    warnings.push_back(fmt::format("{} ranks of {} cores each do not fit on {} cores, so they share them",
                                   ranks, request.cores_per_rank, unit_count));
  }

  UnitPool pool(std::move(units), claims);
  std::vector<CpuSet> sets(ranks);
  for (int rank = 0; rank < ranks; ++rank) {
    for (int i = 0; i < *width; ++i) {
      const CpuSet& unit = pool.take([&](const Cpu& cpu) { return homes.holds(rank, cpu); });
      sets[rank].insert(sets[rank].end(), unit.begin(), unit.end());
    }
  }
  if (!pool.is_shared() || insists_on_binding(request)) return sets;
  claims.release();
  return {};
}

}  // namespace plait
