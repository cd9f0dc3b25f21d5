#include "base/error.hpp"
#include "base/text.hpp"
#include "launcher/job_plan.hpp"
#include "launcher/plan/gpus.hpp"
#include "launcher/plan/host_binding.hpp"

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

}  // namespace

HostResources assign_resources(const HostPlan& host, const BindingRequest& request,
                               const Environment& daemon_environment) {
  HostResources resources = bind_host(host, request, daemon_environment);
  assign_gpus(resources, allotted_gpus(host, daemon_environment), request.gpus_per_rank);
  return resources;
}

HostResources preview_resources(const HostPlan& host, const JobPlan& job) {
  HostResources resources = bind_host(host, job.binding, job.environment);
  const int per_rank = job.binding.gpus_per_rank;
  if (host.gpus || host.is_local || job.launcher == LauncherKind::local) {
    assign_gpus(resources, allotted_gpus(host, job.environment), per_rank);
  } else if (per_rank > 0) {
    for (RankResources& rank : resources.ranks)
      rank.description += fmt::format(", {} of that host's GPUs", per_rank);
  }
  return resources;
}

}  // namespace plait
