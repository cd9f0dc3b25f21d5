#include "launcher/plan/cores/threads.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "launcher/plan/cores/topology.hpp"
#include "launcher/plan/limits.hpp"
#include "launcher/plan/schedulers/pbs_resources.hpp"

namespace plait {
namespace {

// 0 if it is no count. Nested teams are given as a list, such as 4,2.
int thread_count(const Environment& environment, std::string_view name) {
  const std::string_view text = value_of(environment, name);
  return std::clamp(parse_number<int>(trim(text.substr(0, text.find(',')))).value_or(0), 0, max_slots);
}

// Counts that differ from host to host are left to share_threads.
int job_wide_threads(const JobPlan& job) {
  if (has_pbs_thread_count(job)) return 0;
  if (const int threads = thread_count(job.environment, "OMP_NUM_THREADS")) return threads;
  return job.environment.contains("SLURM_HET_SIZE") ? 0
                                                    : thread_count(job.environment, "SLURM_CPUS_PER_TASK");
}

}  // namespace

void plan_threads(CommandLine& line) {
  const int job_wide = job_wide_threads(line.job);
  int& most = line.job.binding.threads_per_rank;
  for (const Program& program : line.job.programs) {
    const int own = thread_count(program.variables, "OMP_NUM_THREADS");
    most = std::max(most, own > 0 ? own : job_wide);
  }
}

ThreadShare share_threads(const HostPlan& host, const Environment& environment) {
  const ThreadGrant& grant = host.threads;
  const int threads = thread_count(environment, "OMP_NUM_THREADS");
  if (grant.pbs_count == ThreadGrant::PbsCount::none) return {threads > 0 ? 0 : grant.cpus_per_task};
  const int ranks = static_cast<int>(host.ranks.size());
  if (grant.pbs_count == ThreadGrant::PbsCount::per_rank || threads <= 1 || ranks == 1) return {threads};
  // Threads that fit may be the user's `ompthreads`, or those of several chunks on one host.
  const std::int64_t room = grant.cpus > 0 ? grant.cpus : std::ssize(load_topology().cpus);
  if (std::int64_t{threads} * ranks <= room) return {threads};
  return {.threads = std::max(1, (grant.cpus > 0 ? grant.cpus : threads) / ranks), .is_divided = true};
}

}  // namespace plait
