// The stacks of many ranks, folded into about one screen.
#pragma once

#include "launcher/control/messages.hpp"
#include "launcher/hang_report.hpp"

namespace plait {

// A tree that forks where the ranks' stacks differ, and then their process ids, in lines that end in a
// newline. Empty if all ranks have ended.
std::string format_stacks(std::span<const RankReport> reports);

struct CrashReport {
  int job = 0;
  std::string host;
  message::Crashed crashed;
};

// One message for each different crash, the earliest first.
std::vector<std::string> format_crashes(std::span<const CrashReport> reports);

}  // namespace plait
