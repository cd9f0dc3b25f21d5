#pragma once

#include "base/settings.hpp"
#include "launcher/job_plan.hpp"

namespace plait {

// The remote shell with its options, up to and including the host's name. One word must follow: the line
// for the host's shell.
std::vector<std::string> ssh_command(const Settings& settings, const HostPlan& host);

// Splits at blanks, but for those in quotes or behind a backslash. Nothing is expanded. Where a quote is
// never closed, as in /home/o'brien, all quotes are plain letters.
std::vector<std::string> split_quoted(std::string_view text);

}  // namespace plait
