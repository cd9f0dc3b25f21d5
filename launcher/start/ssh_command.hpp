#pragma once

#include "base/settings.hpp"
#include "launcher/job_plan.hpp"

namespace plait {

// The remote shell with its options, up to and including the host's name. One word must follow: the line
// for the host's shell.
std::vector<std::string> ssh_command(const Settings& settings, const HostPlan& host);

}  // namespace plait
