#include "launcher/plan/batch_job.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "launcher/plan/option_values.hpp"

namespace plait {
namespace {

std::string_view short_name(std::string_view name) { return name.substr(0, name.find('.')); }

// The GPU file may give a short name where the node file has the full one, or the other way round.
std::vector<std::string> gpus_of(std::span<const GrantedGpu> granted, std::string_view host) {
  const std::string name = lower_case(host);
  const bool is_listed = std::ranges::find(granted, name, &GrantedGpu::host) != granted.end();
  std::vector<std::string> indexes;
  for (const GrantedGpu& gpu : granted) {
    const bool is_short_form = gpu.host == short_name(name) || short_name(gpu.host) == name;
    if (is_listed ? gpu.host == name : is_short_form) indexes.push_back(gpu.index);
  }
  return indexes;
}

}  // namespace

BatchJob::BatchJob(CommandLine& line, const Environment& environment, const Machine& machine)
    : line_(line),
      environment_(environment),
      machine_(machine),
      grant_(scheduler_grant(environment).value_or(Grant())) {
  if (const auto name = trim(value_of(environment, "PLAIT_LAUNCHER")); !name.empty()) {
    forced_launcher_ = parse_launcher(name, "PLAIT_LAUNCHER");
  }
}

std::vector<HostList> BatchJob::groups_for_programs() const { return {}; }

std::optional<bool> BatchJob::is_this_host(std::string_view name) const {
  if (forced_launcher_ == LauncherKind::local) return false;
  if (grant_.launcher != LauncherKind::slurm || !hosts().index_of(name)) return std::nullopt;
  // Slurm's node names need not resolve, and it says which one is ours.
  const std::string_view node = value_of(environment_, "SLURMD_NODENAME");
  return lower_case(name) == lower_case(node.empty() ? short_name(machine_.name) : node);
}

void BatchJob::allot(std::span<HostPlan> plans) const {
  const std::vector<GrantedGpu> granted = granted_gpus(environment_);
  const auto chosen_gpus = line_.variables.find("CUDA_VISIBLE_DEVICES");
  for (HostPlan& plan : plans) {
    if (const auto index = hosts().index_of(plan.name))
      plan.node_file_line = hosts().hosts()[*index].first_entry;
    if (chosen_gpus != line_.variables.end()) {
      plan.gpus = split(chosen_gpus->second, ",");
    } else if (!granted.empty()) {
      plan.gpus = gpus_of(granted, plan.name);
      if (plan.gpus->empty() && plan.is_local) plan.gpus = gpus_of(granted, machine_.name);
    }
  }
}

// A scheduler starts processes only on the hosts that it granted.
LauncherKind BatchJob::choose_launcher(std::span<const HostPlan> plans) const {
  if (forced_launcher_) return *forced_launcher_;
  if (std::ranges::all_of(plans, &HostPlan::is_local)) return LauncherKind::local;
  const auto is_granted = [&](const HostPlan& host) { return host.is_local || hosts().index_of(host.name); };
  if (!std::ranges::all_of(plans, is_granted)) return LauncherKind::ssh;
  const bool can_start = grant_.launcher == LauncherKind::slurm
                             ? machine_.has_command("srun")
                             : machine_.has_command("pbs_tmrsh") || machine_.has_command("pbsdsh");
  return can_start ? grant_.launcher : LauncherKind::ssh;
}

}  // namespace plait
