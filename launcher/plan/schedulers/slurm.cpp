#include <algorithm>

#include "base/text.hpp"
#include "launcher/plan/hosts/node_list.hpp"
#include "launcher/plan/limits.hpp"
#include "launcher/plan/schedulers/scheduler.hpp"

namespace plait {
namespace {

// The variables of a job, or of one group of a heterogeneous job, whose names have a suffix.
class SlurmVariables {
 public:
  explicit SlurmVariables(const Environment& environment, std::string suffix = "")
      : environment_(environment), suffix_(std::move(suffix)) {}
  SlurmVariables(const Environment& environment, int group)
      : SlurmVariables(environment, fmt::format("_HET_GROUP_{}", group)) {}

  bool has_nodes() const { return is_set(environment_, nodes_variable()); }

  HostList hosts() const {
    std::vector<int> counts = from_variable(environment_, counts_variable(), expand_task_counts);
    return from_variable(environment_, nodes_variable(), [&](const std::string& list) {
      const std::vector<std::string> names = expand_node_list(list);
      if (counts.empty()) counts.assign(names.size(), 1);
      if (counts.size() != names.size())
        fail("it names {} hosts, but {} has counts for {}", names.size(), counts_variable(), counts.size());
      HostList hosts;
      for (std::size_t i = 0; i < names.size(); ++i) hosts.add({.name = names[i], .slots = counts[i]});
      if (hosts.slots() == 0) fail("it has no slot");
      return hosts;
    });
  }

  int cpus_per_task() const {
    return std::clamp(parse_number<int>(value_of(environment_, "SLURM_CPUS_PER_TASK" + suffix_)).value_or(0),
                      0, max_slots);
  }

 private:
  std::string first_set(const char* name, const char* fallback) const {
    return (is_set(environment_, name + suffix_) ? name : fallback) + suffix_;
  }

  std::string nodes_variable() const { return first_set("SLURM_JOB_NODELIST", "SLURM_NODELIST"); }

  // Inside a step on some of the job's nodes, the task counts are the step's.
  std::string counts_variable() const {
    const std::string_view step_nodes = value_of(environment_, "SLURM_STEP_NODELIST" + suffix_);
    if (!step_nodes.empty() && step_nodes != value_of(environment_, nodes_variable()))
      return "SLURM_JOB_CPUS_PER_NODE" + suffix_;
    return first_set("SLURM_TASKS_PER_NODE", "SLURM_JOB_CPUS_PER_NODE");
  }

  const Environment& environment_;
  std::string suffix_;
};

// The shell of a heterogeneous salloc has only the groups' variables.
bool is_heterogeneous(const Environment& environment) {
  return is_set(environment, "SLURM_HET_SIZE") && SlurmVariables(environment, 0).has_nodes();
}

bool is_in_slurm_job(const Environment& environment) {
  return SlurmVariables(environment).has_nodes() || is_heterogeneous(environment);
}

Grant read_slurm_groups(const Environment& environment) {
  Grant grant;
  for (int group = 0; SlurmVariables(environment, group).has_nodes(); ++group) {
    const SlurmVariables variables(environment, group);
    for (const Host& host : grant.groups.emplace_back(variables.hosts()).hosts()) {
      grant.nodes.push_back(
          {.name = host.name, .het_group = group, .threads = {.cpus_per_task = variables.cpus_per_task()}});
    }
  }
  grant.hosts = grant.groups.front();
  return grant;
}

Grant read_slurm_grant(const Environment& environment, const Machine& machine) {
  Grant grant;
  if (is_heterogeneous(environment)) {
    grant = read_slurm_groups(environment);
  } else {
    grant = grant_of(SlurmVariables(environment).hosts());
  }
  // Slurm's node names need not resolve, and it says which one is ours.
  const std::string_view node = value_of(environment, "SLURMD_NODENAME");
  grant.own_node = node.empty() ? short_name(machine.name) : node;
  return grant;
}

std::string slurm_obstacle(const Environment&, const Machine& machine, Notes&) {
  return unless_found("srun", machine);
}

}  // namespace

const Scheduler slurm_scheduler = {.name = "Slurm",
                                   .launcher = LauncherKind::slurm,
                                   .is_announced = is_in_slurm_job,
                                   .read_grant = read_slurm_grant,
                                   .obstacle = slurm_obstacle,
                                   .remote_shell = nullptr,
                                   .is_trusted = true,
                                   .may_start_own_host = true};

}  // namespace plait
