#pragma once

#include <optional>
#include <span>
#include <string>

#include "base/inspection.hpp"
#include "base/wait_report.hpp"

namespace plait {

struct RankReport {
  std::string host;
  bool has_ended = false;
  std::optional<WaitReport> answer;  // none from a rank that is outside MPI
  ProcessStacks stacks;
};

// The text that says what each rank waits for, in lines that end in a newline. `reports` is in rank order.
// Until the job `has_started`, ranks inside MPI_Init cannot answer either.
std::string format_hang_report(std::span<const RankReport> reports, bool has_started);

}  // namespace plait
