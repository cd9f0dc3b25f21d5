#pragma once

// A rank may start threads that nobody has announced. So it may also run on cores that no job has claimed.

#include <span>
#include <vector>

#include "launcher/plan/cores/core_claims.hpp"
#include "launcher/plan/cores/topology.hpp"

namespace plait {

// Whether the request leaves both the binding and the number of threads open.
bool may_use_idle_cores(const BindingRequest& request);

// For each rank that has one core in `own`, an equal share of the idle cores of its socket, the nearest
// first. A rank that is alone gets those of all sockets.
std::vector<CpuSet> share_idle_cores(std::span<const Cpu> cpus, std::span<const CpuSet> own,
                                     const CoreClaims& claims);

}  // namespace plait
