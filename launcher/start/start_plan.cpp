#include "launcher/start/start_plan.hpp"

#include <algorithm>
#include <ranges>

#include "base/error.hpp"
#include "base/text.hpp"
#include "launcher/plan/command_line.hpp"
#include "launcher/start/host_variables.hpp"
#include "launcher/start/slurm_gpus.hpp"
#include "launcher/start/ssh_command.hpp"
#include "launcher/system/paths.hpp"

namespace plait {
namespace {

using Words = std::vector<std::string>;

Words followed_by(Words first, const Words& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

class StartPlanner {
 public:
  StartPlanner(const JobPlan& job, const std::string& executable, const DaemonCommand& daemon)
      : job_(job),
        executable_(executable),
        daemon_(daemon),
        plan_{.environment = without_rank_variables(job.environment)} {
    for (int host = 0; host < std::ssize(job.hosts); ++host) {
      if (!starts_by_fork(job, job.hosts[host])) remote_.push_back(host);
    }
  }

  StartPlan over_ssh(const Settings& settings) && {
    // A host that is reached as another user would reach the rest as that user too.
    const bool flat =
        std::any_of(remote_.begin(), remote_.end(), [&](int host) { return !job_.hosts[host].user.empty(); });
    for (std::size_t place = 0; place < remote_.size(); ++place) {
      const HostPlan& host = job_.hosts[remote_[place]];
      Words words = daemon_words(remote_[place]);
      for (std::string& word : words) word = shell_quoted(word);
      const std::size_t parent = flat ? 0 : place / StartPlan::tree_width;
      (parent == 0 ? plan_.direct : plan_.branches[remote_[parent - 1]])
          .push_back({{remote_[place]}, followed_by(ssh_command(settings, host), {join(words, " ")})});
    }
    return std::move(plan_);
  }

  StartPlan through_pbs() && {
    const bool has_tmrsh = find_program("pbs_tmrsh", job_.environment, ".").has_value();
    const bool is_torque = lower_case(value_of(job_.environment, "PBS_VERSION")).starts_with("torque") ||
                           job_.environment.contains("PBS_NUM_PPN");
    for (const int index : remote_) {
      const HostPlan& host = job_.hosts[index];
      const Words shell = has_tmrsh   ? Words{"pbs_tmrsh", host.name}
                          : is_torque ? Words{"pbsdsh", "-h", host.name}
                                      : Words{"pbsdsh", "-n", std::to_string(host.node_file_line), "--"};
      plan_.direct.push_back({{index}, followed_by(shell, daemon_words(index))});
    }
    return std::move(plan_);
  }

  StartPlan through_slurm(const GpuCounts& gpus) && {
    add_slurm_steps(gpus);
    plan_.environment = without_host_variables(std::move(plan_.environment));
    // These describe the job's tasks, and would shrink or misplace the daemons' step.
    for (const char* name :
         {"SRUN_CPUS_PER_TASK", "SLURM_CPUS_PER_TASK", "SLURM_TRES_PER_TASK", "SLURM_EXACT",
          "SLURM_EXCLUSIVE", "SLURM_GPUS", "SLURM_GPUS_PER_TASK", "SLURM_NTASKS_PER_GPU", "SLURM_GPU_BIND",
          "SLURM_HOSTFILE", "SLURM_DISTRIBUTION"}) {
      plan_.environment.erase(name);
    }
    return std::move(plan_);
  }

 private:
  // A step may ask each of its nodes for no more GPUs than the job has on every node, and Slurm spreads a
  // total as it likes. So a host with more needs a step of its own.
  void add_slurm_steps(const GpuCounts& gpus) {
    if (remote_.empty()) return;
    if (gpus.empty()) return add_slurm_step(remote_, "");
    const int fewest = std::ranges::min(gpus | std::views::values);
    std::vector<int> with_fewest;
    for (const int host : remote_) {
      const auto count = gpus.find(job_.hosts[host].name);
      if (count == gpus.end() || count->second == fewest) {
        with_fewest.push_back(host);
      } else {
        add_slurm_step({host}, fmt::format("--gpus={}", count->second));
      }
    }
    if (!with_fewest.empty())
      add_slurm_step(with_fewest, fewest == 0 ? "--gres=none" : fmt::format("--gres=gpu:{}", fewest));
  }

  // One task on each node gets all the cores that the job has there. --overlap lets jobs run side by side.
  void add_slurm_step(const std::vector<int>& hosts, const std::string& gpu_request) {
    Words names;
    for (const int host : hosts) plan_.host_of_label[names.emplace_back(job_.hosts[host].name)] = host;
    Words srun = split(
        "srun --job-name=plait --ntasks-per-node=1 --overlap --cpu-bind=none --mpi=none --input=all "
        "--export=ALL --chdir=/ --wait=0 --kill-on-bad-exit=1 " +
            fmt::format("--nodes={0} --ntasks={0} --nodelist={1} {2}", names.size(), join(names, ","),
                        gpu_request),
        " ");
    plan_.direct.push_back(
        {hosts, followed_by(std::move(srun), daemon_words(std::string(DaemonCommand::slurm_label)))});
  }

  Words daemon_words(std::string label) const {
    DaemonCommand command = daemon_;
    command.label = std::move(label);
    return followed_by({executable_, std::string(DaemonCommand::flag)}, command.words());
  }

  Words daemon_words(int host) {
    plan_.host_of_label[std::to_string(host)] = host;
    return daemon_words(std::to_string(host));
  }

  const JobPlan& job_;
  const std::string& executable_;
  const DaemonCommand& daemon_;
  std::vector<int> remote_;
  StartPlan plan_;
};

// Runs of (first host, hosts, ranks on each), in the order of the ranks. Empty if too long for a PMI-1 value.
std::string process_mapping(const JobPlan& job) {
  std::vector<int> host_of_rank(job.size);
  for (int host = 0; host < std::ssize(job.hosts); ++host) {
    for (const RankPlan& rank : job.hosts[host].ranks) host_of_rank[rank.rank] = host;
  }
  struct Run {
    int first, hosts, ranks;
  };
  std::vector<Run> runs;
  for (int rank = 0; rank < job.size;) {
    Run run{host_of_rank[rank], 1, 0};
    for (; rank < job.size && host_of_rank[rank] == run.first; ++rank) ++run.ranks;
    if (!runs.empty() && runs.back().ranks == run.ranks &&
        runs.back().first + runs.back().hosts == run.first) {
      ++runs.back().hosts;
    } else {
      runs.push_back(run);
    }
  }
  std::string text = "(vector";
  for (const Run& run : runs) text += fmt::format(",({},{},{})", run.first, run.hosts, run.ranks);
  return text.size() < 1000 ? text + ')' : "";
}

}  // namespace

bool starts_by_fork(const JobPlan& job, const HostPlan& host) {
  if (job.launcher != LauncherKind::slurm) return host.is_local || job.launcher == LauncherKind::local;
  // A batch script holds all that the job has on its node. The shell of salloc or srun does not.
  return host.is_local && job.environment.contains("SLURMD_NODENAME") &&
         !job.environment.contains("SLURM_STEP_ID");
}

bool needs_token_file(const JobPlan& job) { return job.launcher == LauncherKind::pbs; }

StartPlan plan_start(const JobPlan& job, const Settings& settings, const std::string& executable,
                     const DaemonCommand& daemon) {
  StartPlanner planner(job, executable, daemon);
  if (job.launcher == LauncherKind::slurm)
    return std::move(planner).through_slurm(uneven_gpu_counts(job.environment));
  if (job.launcher == LauncherKind::pbs) return std::move(planner).through_pbs();
  return std::move(planner).over_ssh(settings);
}

JobFacts facts_of(const JobPlan& job, std::string directory) {
  return {.name = fmt::format("{}-{}", getpid(), host_name()),
          .programs = job.programs,
          .environment = job.environment,
          .directory = std::move(directory),
          .process_mapping = process_mapping(job),
          .size = job.size,
          .slots = job.slots,
          .stdin_rank = job.stdin_rank,
          .binding = job.binding,
          .abi = job.abi};
}

std::string shell_quoted(std::string_view word) {
  constexpr std::string_view plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+.,:/@";
  if (!word.empty() && word.find_first_not_of(plain) == std::string_view::npos) return std::string(word);
  std::string quoted = "'";
  for (const char letter : word) quoted += letter == '\'' ? "'\\''" : std::string(1, letter);
  return quoted + '\'';
}

}  // namespace plait
