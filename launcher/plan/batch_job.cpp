#include "launcher/plan/batch_job.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "launcher/plan/option_values.hpp"
#include "launcher/plan/schedulers/pbs_resources.hpp"
#include "launcher/plan/wording.hpp"

namespace plait {
namespace {

bool includes_this_host(const Grant& grant, const Machine& machine) {
  return std::ranges::any_of(grant.nodes,
                             [&](const GrantedNode& node) { return is_same_host(node.name, machine.name); });
}

}  // namespace

BatchJob::BatchJob(CommandLine& line, const Environment& environment, const Machine& machine)
    : line_(line), environment_(environment), machine_(machine) {
  find_grant();
  widen_to_all_groups();
  index_nodes();
  line.job.starter_variables = grant_.starter_variables;
  if (const auto name = trim(value_of(environment, "PLAIT_LAUNCHER")); !name.empty())
    forced_launcher_ = parse_launcher(name, "PLAIT_LAUNCHER");
  // Slurm sets Hydra's variables for its own jobs, and Flux inside one leaves them as they are.
  if (forced_launcher_ == LauncherKind::slurm && scheduler_ == &flux_scheduler &&
      !line.variables.contains("PLAIT_LAUNCHER")) {
    forced_launcher_.reset();
  }
}

// A job inherits the variables of the one that submitted it. So of several, one that has this host is
// preferred.
void BatchJob::find_grant() {
  std::optional<Error> refusal;
  for (const Scheduler* scheduler : announced_schedulers(environment_)) {
    try {
      Grant grant = scheduler->read_grant(environment_, machine_);
      const bool is_here = includes_this_host(grant, machine_);
      if (is_here || scheduler_ == nullptr) {
        scheduler_ = scheduler;
        grant_ = std::move(grant);
      }
      if (is_here) return;
    } catch (const Error& error) {
      // Under these two, a job must not quietly run on one host. The variables of the others linger more
      // often.
      if (!refusal && (scheduler == &slurm_scheduler || scheduler == &pbs_scheduler)) refusal = error;
      line_.warnings.push_back(fmt::format("{}'s hosts are not used: {}", scheduler->name, error.what()));
    }
  }
  if (scheduler_ == nullptr && refusal) fail("{}", refusal->what());
}

// Like srun, a job has the first group alone, unless it asks for more ranks than that holds.
void BatchJob::widen_to_all_groups() {
  std::int64_t ranks = 0;
  for (const ProgramRequest& program : line_.programs) ranks += program.ranks.value_or(1);
  if (grant_.groups.size() < 2 || ranks <= grant_.hosts.slots()) return;
  for (const HostList& group : std::span(grant_.groups).subspan(1)) {
    for (const Host& host : group.hosts()) grant_.hosts.add(host);
  }
}

void BatchJob::index_nodes() {
  for (const GrantedNode& node : grant_.nodes) {
    nodes_by_short_name_.emplace(lower_case(short_name(node.name)), &node);
    if (!node.alias.empty()) nodes_by_short_name_.emplace(lower_case(short_name(node.alias)), &node);
  }
}

// A short name stands for a full one, or the other way round, if only one node fits.
const GrantedNode* BatchJob::node_of(std::string_view name) const {
  const std::string wanted = lower_case(name);
  const auto [first, last] = nodes_by_short_name_.equal_range(std::string(short_name(wanted)));
  std::vector<const GrantedNode*> fitting;
  for (const auto& [key, node] : std::ranges::subrange(first, last)) {
    if (wanted == lower_case(node->name) || wanted == lower_case(node->alias)) return node;
    if (is_same_host(wanted, node->name)) fitting.push_back(node);
  }
  return fitting.size() == 1 ? fitting.front() : nullptr;
}

std::vector<HostList> BatchJob::groups_for_programs() const {
  const std::vector<HostList>& groups = grant_.groups;
  if (groups.size() < 2) return {};
  if (groups.size() == line_.programs.size()) return groups;
  line_.warnings.push_back(
      fmt::format("this heterogeneous job has {} groups, and the command {}, so it runs in {}; give a "
                  "program for each group, "
                  "or name hosts",
                  groups.size(), counted(line_.programs.size(), "program"),
                  hosts().slots() == groups.front().slots() ? "the first group" : "all of them in turn"));
  return {};
}

std::optional<bool> BatchJob::is_this_host(std::string_view name) const {
  if (forced_launcher_ == LauncherKind::local) return false;
  const GrantedNode* node = node_of(name);
  if (node == nullptr) return std::nullopt;
  if (node == node_of(grant_.own_node.value_or(machine_.name))) return true;
  return grant_.own_node ? std::optional(false) : std::nullopt;
}

// `-x NAME` must not give the first host's GPUs to a host for which the scheduler has chosen others.
std::vector<std::string> BatchJob::take_exported_gpu_variables() const {
  if (!scheduler_deals_gpus(environment_)) return {};
  std::vector<std::string> names;
  for (const char* name : {"CUDA_VISIBLE_DEVICES", "ROCR_VISIBLE_DEVICES", "HIP_VISIBLE_DEVICES",
                           "GPU_DEVICE_ORDINAL", "ZE_AFFINITY_MASK"}) {
    if (std::ranges::count(line_.exported, name) == 0) continue;
    for (Program& program : line_.job.programs) {
      if (value_of(program.variables, name) == value_of(environment_, name)) program.variables.erase(name);
    }
    // Where Slurm sets none, the job has no GPU. Under the others, the value may be the user's.
    if (!environment_.contains("SLURM_JOB_ID")) names.emplace_back(name);
  }
  return names;
}

void BatchJob::allot(std::span<HostPlan> plans) const {
  std::vector<std::string> own_variables = take_exported_gpu_variables();
  own_variables.insert(own_variables.end(), grant_.own_variables.begin(), grant_.own_variables.end());
  for (HostPlan& plan : plans) {
    plan.node_name = plan.name;
    plan.own_variables = own_variables;
    const GrantedNode* node = node_of(plan.name);
    if (node == nullptr && plan.is_local) node = node_of(grant_.own_node.value_or(machine_.name));
    if (node == nullptr) continue;
    plan.node_name = node->name;
    plan.node_file_line = node->index;
    plan.het_group = node->het_group;
    plan.threads = node->threads;
    // On mpirun's host, the variable is the scheduler's or the script's already.
    if (!plan.is_local || !environment_.contains("CUDA_VISIBLE_DEVICES")) plan.gpus = node->gpus;
  }
  if (scheduler_ == &pbs_scheduler && has_pbs_thread_count(line_.job))
    allot_pbs_threads(plans, hosts().hosts().front().slots, environment_, machine_);

  if (const auto chosen = line_.variables.find("CUDA_VISIBLE_DEVICES"); chosen != line_.variables.end()) {
    for (HostPlan& plan : plans) plan.gpus = split(chosen->second, ",");
  } else if (scheduler_ == &pbs_scheduler || scheduler_ == nullptr) {
    allot_torque_gpus(plans, environment_, machine_);
  }
}

// A scheduler starts processes only on the hosts that it granted.
LauncherKind BatchJob::choose_launcher(std::span<const HostPlan> plans) const {
  // Under Slurm even this host's daemon may need a step, to get all that the job has here.
  const auto needs_starter = [&](const HostPlan& host) {
    return !host.is_local && (!host.ranks.empty() || scheduler_ == &slurm_scheduler);
  };
  if (std::ranges::none_of(plans, needs_starter)) return forced_launcher_.value_or(LauncherKind::local);
  if (scheduler_ == nullptr) return forced_launcher_.value_or(LauncherKind::ssh);
  const auto outsider = std::ranges::find_if(
      plans, [&](const HostPlan& host) { return needs_starter(host) && node_of(host.name) == nullptr; });
  // These two take a host's number, and so would start an outsider's ranks on another.
  const bool counts_hosts = scheduler_ == &pbs_scheduler || scheduler_ == &flux_scheduler;
  const bool would_misplace =
      outsider != plans.end() && counts_hosts && forced_launcher_ == scheduler_->launcher;
  if (forced_launcher_ && !would_misplace) return *forced_launcher_;
  const std::string obstacle = outsider != plans.end() ? outsider->name + " is not in this job"
                                                       : scheduler_->obstacle(environment_, machine_);
  if (obstacle.empty()) return scheduler_->launcher;
  line_.warnings.push_back(fmt::format(
      "other hosts are reached by ssh, not through {}, since {}; --launcher ssh silences this note",
      scheduler_->name, obstacle));
  return LauncherKind::ssh;
}

}  // namespace plait
