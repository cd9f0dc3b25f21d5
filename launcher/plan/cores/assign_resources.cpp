#include <algorithm>

#include "base/error.hpp"
#include "base/text.hpp"
#include "launcher/job_plan.hpp"
#include "launcher/plan/cores/gpus.hpp"
#include "launcher/plan/cores/host_binding.hpp"
#include "launcher/plan/cores/threads.hpp"
#include "launcher/plan/wording.hpp"

namespace plait {
namespace {

void assign_gpus(HostResources& resources, const std::optional<GpuList>& allotted, int per_rank) {
  if (!allotted && per_rank == 0) return;
  const int ranks = static_cast<int>(resources.ranks.size());
  const GpuList gpus = allotted ? *allotted : installed_gpus("/dev");
  const std::vector<GpuList> shares =
      per_rank == 0 ? std::vector(ranks, gpus) : deal_gpus(gpus, ranks, per_rank, resources.warnings);
  for (int i = 0; i < ranks; ++i) {
    const std::string list = join(shares[i], ",");
    resources.ranks[i].variables["CUDA_VISIBLE_DEVICES"] = list;
    resources.ranks[i].description += list.empty() ? ", no GPUs" : ", GPUs " + list;
  }
}

HostResources assign_cores(const HostPlan& host, BindingRequest request, const Environment& environment) {
  const ThreadShare share = share_threads(host, environment);
  request.threads_per_rank = std::max(request.threads_per_rank, share.threads);
  HostResources resources = bind_host(host, request, environment);
  if (!share.is_divided) return resources;
  for (RankResources& rank : resources.ranks) {
    rank.variables["OMP_NUM_THREADS"] = std::to_string(share.threads);
    rank.description += ", " + counted(share.threads, "thread");
  }
  resources.thread_note = fmt::format(
      "PBS's OMP_NUM_THREADS={} is for a whole chunk, so it is divided among each host's ranks: "
      "on {}, {} get {} each; "
      "-x OMP_NUM_THREADS keeps it whole, as ompthreads may intend, and -x OMP_NUM_THREADS=N chooses another",
      value_of(environment, "OMP_NUM_THREADS"), host.name, counted(host.ranks.size(), "rank"),
      counted(share.threads, "thread"));
  return resources;
}

bool is_first_to_divide_threads(const HostPlan& host, const JobPlan& job) {
  const auto first = std::ranges::find_if(
      job.hosts, [&](const HostPlan& any) { return share_threads(any, job.environment).is_divided; });
  return first != job.hosts.end() && first->name == host.name;
}

}  // namespace

HostResources assign_resources(const HostPlan& host, const BindingRequest& request,
                               const Environment& daemon_environment) {
  HostResources resources = assign_cores(host, request, daemon_environment);
  assign_gpus(resources, allotted_gpus(host, daemon_environment), request.gpus_per_rank);
  return resources;
}

HostResources preview_resources(const HostPlan& host, const JobPlan& job) {
  HostResources resources = assign_cores(host, job.binding, job.environment);
  if (!resources.thread_note.empty() && is_first_to_divide_threads(host, job))
    resources.warnings.push_back(resources.thread_note);
  const int per_rank = job.binding.gpus_per_rank;
  if (host.gpus || host.is_local || job.launcher == LauncherKind::local) {
    assign_gpus(resources, allotted_gpus(host, job.environment), per_rank);
  } else if (per_rank > 0) {
    for (RankResources& rank : resources.ranks)
      rank.description += fmt::format(", {} of that host's GPUs", per_rank);
  }
  if (!host.interface.empty()) {
    for (RankResources& rank : resources.ranks) rank.description += ", reached at " + host.interface;
  }
  return resources;
}

}  // namespace plait
