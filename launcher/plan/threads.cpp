#include "launcher/plan/threads.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "launcher/plan/limits.hpp"

namespace plait {
namespace {

// The most threads that any program's ranks are expected to run.
int threads_per_rank(const JobPlan& job) {
  int most = 0;
  for (const Program& program : job.programs) {
    for (const std::string_view text :
         {value_of(program.variables, "OMP_NUM_THREADS"), value_of(job.environment, "OMP_NUM_THREADS"),
          value_of(job.environment, "SLURM_CPUS_PER_TASK")}) {
      // Nested teams are given as a list, such as 4,2.
      const auto threads = parse_number<int>(trim(text.substr(0, text.find(','))));
      if (!threads) continue;
      most = std::max(most, std::min(*threads, max_slots));
      break;
    }
  }
  return most;
}

}  // namespace

void plan_threads(CommandLine& line) { line.job.binding.threads_per_rank = threads_per_rank(line.job); }

}  // namespace plait
