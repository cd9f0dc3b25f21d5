#include "launcher/start/slurm_steps.hpp"

#include <algorithm>
#include <ranges>

#include "base/error.hpp"
#include "base/text.hpp"
#include "launcher/start/slurm_gpus.hpp"

namespace plait {
namespace {

// One task on each node gets all the cores that the job has there. --overlap lets jobs run side by side.
RemoteStart srun_step(const JobPlan& job, const std::vector<int>& hosts, const std::string& gpu_request) {
  std::vector<std::string> names;
  names.reserve(hosts.size());
  for (const int host : hosts) names.push_back(job.hosts[host].node_name);
  const int group = job.hosts[hosts.front()].het_group;
  const char* on_loss = job.tolerates_faults ? "--kill-on-bad-exit=0 --no-kill" : "--kill-on-bad-exit=1";
  return {hosts,
          split("srun --job-name=plait --ntasks-per-node=1 --overlap --cpu-bind=none --mpi=none --input=all "
                "--export=ALL --chdir=/ --wait=0 " +
                    fmt::format("{4} --nodes={0} --ntasks={0} --nodelist={1} {2} {3}", names.size(),
                                join(names, ","), gpu_request,
                                group < 0 ? "" : fmt::format("--het-group={}", group), on_loss),
                " ")};
}

// A step may ask each of its nodes for no more GPUs than the job has on every node, and Slurm spreads a total
// as it likes. So a host with more needs a step of its own.
void add_srun_steps(std::vector<RemoteStart>& steps, const JobPlan& job, const std::vector<int>& hosts,
                    const GpuCounts& gpus) {
  if (gpus.empty()) return steps.push_back(srun_step(job, hosts, ""));
  const int fewest = std::ranges::min(gpus | std::views::values);
  std::vector<int> with_fewest;
  for (const int host : hosts) {
    const auto count = gpus.find(job.hosts[host].node_name);
    if (count == gpus.end() || count->second == fewest) {
      with_fewest.push_back(host);
    } else {
      steps.push_back(srun_step(job, {host}, fmt::format("--gpus={}", count->second)));
    }
  }
  if (with_fewest.empty()) return;
  steps.push_back(
      srun_step(job, with_fewest, fewest == 0 ? "--gres=none" : fmt::format("--gres=gpu:{}", fewest)));
}

}  // namespace

std::vector<RemoteStart> slurm_steps(const JobPlan& job, std::span<const int> hosts) {
  std::map<int, std::vector<int>> groups;
  for (const int host : hosts) groups[job.hosts[host].het_group].push_back(host);
  std::vector<RemoteStart> steps;
  for (const auto& [group, members] : groups)
    add_srun_steps(steps, job, members, uneven_gpu_counts(job.environment, group));
  return steps;
}

}  // namespace plait
