#pragma once

#include <vector>

#include "launcher/plan/hosts/allocation.hpp"

namespace plait {

// Gives every rank a host, and returns all the hosts. Throws if the ranks may not fit.
std::vector<HostPlan> place_ranks(const CommandLine& line, Allocation allocation, const Machine& machine);

}  // namespace plait
