#include "launcher/plan/schedulers/batch_job.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "launcher/plan/option_values.hpp"
#include "launcher/plan/schedulers/pbs_resources.hpp"
#include "launcher/plan/wording.hpp"

namespace plait {
namespace {

// The script's host comes first in a grant, perhaps by the name of another of its interfaces.
bool includes_this_host(const Grant& grant, const Machine& machine) {
  const std::string own = lower_case(short_name(grant.own_node.value_or(machine.name)));
  const auto is_named_so = [&](const GrantedNode& node) { return lower_case(short_name(node.name)) == own; };
  if (std::ranges::any_of(grant.nodes, is_named_so)) return true;
  return !grant.own_node && std::ranges::any_of(grant.nodes, [&](const GrantedNode& node) {
    const bool is_likely = &node == &grant.nodes.front() || lower_case(node.name).starts_with(own);
    return is_likely && machine.has_address_of(node.name);
  });
}

bool has_same_slots(const Grant& one, const Grant& other) {
  return std::ranges::equal(one.hosts.hosts(), other.hosts.hosts(), [](const Host& left, const Host& right) {
    return is_same_host(left.name, right.name) && left.slots == right.slots;
  });
}

}  // namespace

BatchJob::BatchJob(CommandLine& line, const Environment& environment, const Machine& machine)
    : line_(line), environment_(environment), machine_(machine) {
  if (const auto name = trim(value_of(environment, "PLAIT_LAUNCHER")); !name.empty())
    forced_launcher_ = parse_launcher(name, "PLAIT_LAUNCHER");
  find_grant();
  widen_to_all_groups();
  index_nodes();
  line.job.starter_variables = grant_.starter_variables;
  // Slurm sets Hydra's variables for its own jobs.
  if (forced_launcher_ == LauncherKind::slurm && scheduler_ != nullptr && scheduler_->is_nested &&
      !line.variables.contains("PLAIT_LAUNCHER")) {
    forced_launcher_.reset();
  }
}

// A job inherits the variables of the one that submitted it, and a shell may keep those of one that has
// ended.
void BatchJob::find_grant() {
  std::vector<const Scheduler*> schedulers = announced_schedulers(environment_);
  const auto named = std::ranges::find(schedulers, forced_launcher_, &Scheduler::launcher);
  if (named != schedulers.end() && !(*named)->is_trusted) schedulers = {*named};
  std::optional<Error> refusal;
  for (const Scheduler* scheduler : schedulers) {
    try {
      consider(*scheduler, scheduler->read_grant(environment_, machine_));
    } catch (const Error& error) {
      if (!refusal && scheduler->is_trusted) refusal = error;
      pass_over(*scheduler, error.what());
    }
    if (scheduler_ != nullptr && scheduler_->is_trusted && schedulers.size() > 1 &&
        includes_this_host(grant_, machine_)) {
      return;
    }
  }
  if (scheduler_ == nullptr && refusal) fail("{}", refusal->what());
}

// The first grant holds, unless it lacks this host and one that is as trusted has it.
void BatchJob::consider(const Scheduler& scheduler, Grant grant) {
  if (scheduler.is_nested && forced_launcher_ != scheduler.launcher && !includes_this_host(grant, machine_)) {
    return pass_over(scheduler, fmt::format("{} is not among them, so they may be another job's; "
                                            "naming the scheduler with --launcher uses them anyway",
                                            machine_.name));
  }
  if (scheduler_ != nullptr) {
    if (has_same_slots(grant, grant_)) return;
    if ((scheduler_->is_trusted && !scheduler.is_trusted) || includes_this_host(grant_, machine_) ||
        !includes_this_host(grant, machine_))
      return pass_over(scheduler,
                       fmt::format("{}'s variables are set too, and come first", scheduler_->name));
    pass_over(*scheduler_,
              fmt::format("{} is not among them, but among {}'s", machine_.name, scheduler.name));
  }
  scheduler_ = &scheduler;
  grant_ = std::move(grant);
}

void BatchJob::pass_over(const Scheduler& scheduler, std::string_view reason) const {
  line_.warnings.push_back(fmt::format("{}'s hosts are not used: {}", scheduler.name, reason));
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
    const std::string name = lower_case(short_name(node.name));
    const std::string alias = lower_case(short_name(node.alias));
    nodes_by_short_name_.emplace(name, &node);
    if (!alias.empty() && alias != name) nodes_by_short_name_.emplace(alias, &node);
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
      fmt::format("this heterogeneous job has {} groups, and the command {}, so it runs in {}; "
                  "give a program for each group, or name hosts",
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

// `-x NAME` must not give the first host's GPUs to a host for which the scheduler has chosen others. So these
// variables hold only where the daemon has none.
std::vector<std::string> BatchJob::take_exported_gpu_variables() const {
  const auto is_exported = [&](const char* name) { return std::ranges::count(line_.exported, name) > 0; };
  std::vector<std::string> names;
  // Where Slurm sets none of CUDA's, the job has no GPU.
  if (is_exported("CUDA_VISIBLE_DEVICES") && scheduler_deals_gpus(environment_) &&
      !environment_.contains("SLURM_JOB_ID")) {
    names.emplace_back("CUDA_VISIBLE_DEVICES");
  }
  if (scheduler_ == nullptr || forced_launcher_ == LauncherKind::ssh) return names;
  for (const char* name :
       {"ROCR_VISIBLE_DEVICES", "HIP_VISIBLE_DEVICES", "GPU_DEVICE_ORDINAL", "ZE_AFFINITY_MASK"}) {
    if (!is_exported(name)) continue;
    names.emplace_back(name);
    for (Program& program : line_.job.programs) {
      if (value_of(program.variables, name) == value_of(environment_, name)) program.variables.erase(name);
    }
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
  if (scheduler_ == nullptr) {
    allot_torque_gpus(plans, environment_, machine_);
  } else if (scheduler_->allot != nullptr) {
    scheduler_->allot(plans, grant_, line_, machine_);
  }

  const auto chosen = line_.variables.find("CUDA_VISIBLE_DEVICES");
  if (chosen == line_.variables.end()) return;
  for (HostPlan& plan : plans) {
    plan.gpus = split(chosen->second, ",");
    plan.gpus_are_devices = false;
  }
}

// A scheduler starts processes only on the hosts that it granted.
LauncherKind BatchJob::choose_launcher(std::span<const HostPlan> plans) const {
  const bool counts_idle_hosts = scheduler_ != nullptr && scheduler_->may_start_own_host;
  const auto needs_starter = [&](const HostPlan& host) {
    return !host.is_local && (!host.ranks.empty() || counts_idle_hosts);
  };
  if (std::ranges::none_of(plans, needs_starter)) return forced_launcher_.value_or(LauncherKind::local);
  if (scheduler_ == nullptr) return forced_launcher_.value_or(LauncherKind::ssh);
  const auto outsider = std::ranges::find_if(
      plans, [&](const HostPlan& host) { return needs_starter(host) && node_of(host.name) == nullptr; });
  const bool would_misplace =
      outsider != plans.end() && scheduler_->manners.counts_hosts && forced_launcher_ == scheduler_->launcher;
  if (forced_launcher_ && !would_misplace) return *forced_launcher_;
  const std::string obstacle = outsider != plans.end()
                                   ? outsider->name + " is not in this job"
                                   : scheduler_->obstacle(environment_, machine_, line_.warnings);
  if (obstacle.empty()) return scheduler_->launcher;
  line_.warnings.push_back(fmt::format(
      "other hosts are reached by ssh, not through {}, since {}; --launcher ssh silences this note",
      scheduler_->name, obstacle));
  return LauncherKind::ssh;
}

}  // namespace plait
