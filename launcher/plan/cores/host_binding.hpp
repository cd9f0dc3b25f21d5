#pragma once

#include "launcher/job_plan.hpp"
#include "launcher/plan/cores/core_claims.hpp"

namespace plait {

// The CPUs of a host's ranks, on the machine that this runs on.
HostResources bind_host(const HostPlan& host, const BindingRequest& request, const Environment& environment,
                        CoreClaims claims = CoreClaims());

}  // namespace plait
