#include "launcher/plan/cores/host_binding.hpp"

#include <sched.h>

#include <algorithm>

#include "base/error.hpp"
#include "base/number_ranges.hpp"
#include "launcher/plan/cores/binding.hpp"
#include "launcher/plan/cores/cpu_list.hpp"
#include "launcher/plan/cores/idle_cores.hpp"
#include "launcher/plan/hosts/mapping.hpp"

namespace plait {
namespace {

std::vector<int> kernel_numbers(std::span<const Cpu> cpus) {
  std::set<int> numbers;
  for (const Cpu& cpu : cpus) numbers.insert(cpu.number);
  return {numbers.begin(), numbers.end()};
}

bool names_cpus(const HostPlan& host, const BindingRequest& request) {
  return !host.pinned.empty() || !request.pinned.empty() || !request.allowed.empty() ||
         !request.excluded.empty();
}

// Answers without hwloc where it can, since reading the topology is a large part of a small job's start.
bool might_bind(const HostPlan& host, const BindingRequest& request, const Environment& environment) {
  if (names_cpus(host, request)) return true;
  if (request.bind_to == Level::none) return false;
  if (insists_on_binding(request)) return true;
  if (environment.contains("HWLOC_SYNTHETIC") || environment.contains("HWLOC_XMLFILE")) return true;
  cpu_set_t mask;
  return sched_getaffinity(0, sizeof mask, &mask) != 0 || std::ssize(host.ranks) <= CPU_COUNT(&mask);
}

class HostBinder {
 public:
  HostBinder(const HostPlan& host, const BindingRequest& request, CoreClaims& claims,
             HostResources& resources)
      : host_(host),
        request_(request),
        claims_(claims),
        resources_(resources),
        topology_(load_topology(is_cache(request.bind_to) || is_cache(request.map_by) ||
                                is_cache(request.rank_by))) {}

  void run() {
    const CpuSet usable = usable_cpus();
    std::vector<CpuSet> own = pinned_sets(usable);
    const bool is_pinned = !own.empty();
    if (!is_pinned)
      own = bind_ranks(usable, static_cast<int>(host_.ranks.size()), request_, claims_, resources_.warnings);
    const std::vector<CpuSet> idle = !is_pinned && may_use_idle_cores(request_)
                                         ? share_idle_cores(usable, own, claims_)
                                         : std::vector<CpuSet>(own.size());
    for (std::size_t rank = 0; rank < own.size(); ++rank) bind(resources_.ranks[rank], own[rank], idle[rank]);
    if (own.empty() && usable.size() < topology_.cpus.size()) {
      for (RankResources& rank : resources_.ranks) bind(rank, usable, {});
    }
    resources_.claims = claims_.release();
  }

 private:
  std::vector<CpuSet> entries(const CpuList& list) const {
    return entries_of(list, topology_.cpus, request_.threads_are_cores);
  }

  CpuSet all_of(const CpuList& list) const {
    CpuSet cpus;
    for (const CpuSet& entry : entries(list)) add_cpus(cpus, entry);
    return cpus;
  }

  CpuSet usable_cpus() {
    check(request_.allowed);
    CpuSet usable = listed_cpus(topology_.cpus, request_);
    if (!usable.empty()) return usable;
    warn_of_missing_cpus();
    return topology_.cpus;
  }

  // For a request that says where each rank goes. Other jobs keep off these CPUs, but cannot move a rank.
  std::vector<CpuSet> pinned_sets(const CpuSet& usable) {
    std::vector<CpuSet> places;
    if (request_.takes_allowed_in_order && host_.pinned.empty()) places = entries(request_.allowed);
    for (const CpuList& list : host_.pinned.empty() ? request_.pinned : host_.pinned) {
      check(list);
      places.push_back(all_of(list));
    }
    // As in Open MPI, ranks that get only a set of cores share it.
    if (places.empty() && !request_.allowed.empty() && !insists_on_binding(request_) &&
        request_.map_by == Level::automatic)
      places.assign(host_.ranks.size(), usable);
    if (places.empty()) return {};
    if (places.size() < host_.ranks.size()) {
      resources_.warnings.push_back(
          fmt::format("{} has {} ranks, but CPUs are listed for {}, so some share theirs", host_.name,
                      host_.ranks.size(), places.size()));
    }
    std::vector<CpuSet> sets;
    sets.reserve(host_.ranks.size());
    for (std::size_t rank = 0; rank < host_.ranks.size(); ++rank)
      claims_.claim(sets.emplace_back(places[rank % places.size()]));
    return sets;
  }

  void check(const CpuList& list) {
    const bool is_open = std::ranges::count(list, CpuRange::to_the_end, &CpuRange::last) > 0;
    if (std::ssize(entries(list)) < (is_open ? 1 : length_of(list))) warn_of_missing_cpus();
  }

  void warn_of_missing_cpus() {
    if (std::exchange(has_warned_, true)) return;
    resources_.warnings.push_back(
        fmt::format("on {} the job has only {}, so others that the binding names are left out; "
                    "--report-bindings shows the result",
                    host_.name, describe_cpus(topology_.cpus)));
  }

  void bind(RankResources& rank, const CpuSet& own, const CpuSet& idle) const {
    if (own.empty()) return;
    CpuSet all = own;
    add_cpus(all, idle);
    rank.description = describe_cpus(all);
    if (!idle.empty()) rank.description += ", of which it claims " + numbers_at(own, Level::core);
    if (!topology_.is_real) return;
    rank.cpus = kernel_numbers(all);
    if (!idle.empty()) rank.variables["PLAIT_JOB_OWN_CPUS"] = number_ranges(kernel_numbers(own));
  }

  const HostPlan& host_;
  const BindingRequest& request_;
  CoreClaims& claims_;
  HostResources& resources_;
  const Topology topology_;
  bool has_warned_ = false;
};

}  // namespace

HostResources bind_host(const HostPlan& host, const BindingRequest& request, const Environment& environment,
                        CoreClaims claims) {
  HostResources resources{.ranks =
                              std::vector<RankResources>(host.ranks.size(), {.description = "not bound"})};
  if (might_bind(host, request, environment)) HostBinder(host, request, claims, resources).run();
  return resources;
}

}  // namespace plait
