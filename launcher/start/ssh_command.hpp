#pragma once

#include "base/settings.hpp"
#include "launcher/job_plan.hpp"

namespace plait {

// The remote shell with its options, up to and including the host's name.
std::vector<std::string> ssh_command(const Settings& settings, const HostPlan& host);

}  // namespace plait
