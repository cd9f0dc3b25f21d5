#include "base/process_name.hpp"

#include <fmt/format.h>

namespace plait {

std::string title_of_process(const ProcessName& name, const JobName& own_job) {
  if (name.job == own_job) return fmt::format("rank {}", name.rank);
  if (name.job.launcher != own_job.launcher) return fmt::format("rank {} of another job", name.rank);
  return fmt::format("rank {} of job {}", name.rank, name.job.number);
}

}  // namespace plait
