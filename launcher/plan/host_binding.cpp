#include "launcher/plan/host_binding.hpp"

#include <sched.h>

#include <algorithm>

#include "launcher/plan/binding.hpp"

namespace plait {
namespace {

// Answers without hwloc where it can, since reading the topology is a large part of a small job's start.
bool might_bind(int ranks, const BindingRequest& request, const Environment& environment) {
  if (request.bind_to == BindingRequest::Level::none) return false;
  if (insists_on_binding(request)) return true;
  if (environment.contains("HWLOC_SYNTHETIC") || environment.contains("HWLOC_XMLFILE")) return true;
  cpu_set_t mask;
  return sched_getaffinity(0, sizeof mask, &mask) != 0 || ranks <= CPU_COUNT(&mask);
}

}  // namespace

HostResources bind_host(const HostPlan& host, const BindingRequest& request, const Environment& environment) {
  const int ranks = static_cast<int>(host.ranks.size());
  HostResources resources{.ranks = std::vector<RankResources>(ranks, {.description = "not bound"})};
  if (!might_bind(ranks, request, environment)) return resources;

  const Topology topology = load_topology();
  CoreClaims claims;
  const std::vector<CpuSet> sets = bind_ranks(topology.cpus, static_cast<int>(resources.ranks.size()),
                                              request, claims, resources.warnings);
  resources.claims = claims.release();
  for (std::size_t i = 0; i < sets.size(); ++i) {
    RankResources& rank = resources.ranks[i];
    rank.description = describe_cpus(sets[i]);
    if (!topology.is_real) continue;
    for (const Cpu& cpu : sets[i]) rank.cpus.push_back(cpu.number);
    std::ranges::sort(rank.cpus);
  }
  return resources;
}

}  // namespace plait
