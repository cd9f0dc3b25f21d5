#pragma once

#include <span>
#include <string>
#include <vector>

#include "launcher/plan/cores/core_claims.hpp"
#include "launcher/plan/cores/topology.hpp"

namespace plait {

// Whether the user asked for binding. If not, ranks are bound only where each gets free cores of its own.
bool insists_on_binding(const BindingRequest& request);

// The CPUs of each of a host's ranks, or nothing if they stay unbound. `claims` ends up holding those that no
// other job had.
std::vector<CpuSet> bind_ranks(std::span<const Cpu> cpus, int ranks, const BindingRequest& request,
                               CoreClaims& claims, std::vector<std::string>& warnings);

}  // namespace plait
