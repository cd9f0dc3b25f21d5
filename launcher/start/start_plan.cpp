#include "launcher/start/start_plan.hpp"

#include <sys/stat.h>

#include <algorithm>

#include "base/error.hpp"
#include "base/text.hpp"
#include "launcher/plan/schedulers/scheduler.hpp"
#include "launcher/plan/ssh_tree.hpp"
#include "launcher/start/host_variables.hpp"
#include "launcher/start/own_libraries.hpp"
#include "launcher/start/slurm_steps.hpp"
#include "launcher/start/ssh_command.hpp"

namespace plait {
namespace {

using Words = std::vector<std::string>;

Words followed_by(Words first, const Words& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

std::string shell_command(Words words) {
  for (std::string& word : words) word = shell_quoted(word);
  return join(words, " ");
}

Words muted(const Words& command) {
  return followed_by({"/bin/sh", "-c", R"(exec "$@" >/dev/null 2>&1)", "sh"}, command);
}

unsigned own_file_mask() {
  const mode_t mask = umask(0);
  umask(mask);
  return mask;
}

class StartPlanner {
 public:
  StartPlanner(const JobPlan& job, const std::string& executable, const DaemonCommand& daemon, int first_host)
      : job_(job),
        executable_(executable),
        daemon_(daemon),
        libraries_prefix_(own_libraries_prefix(executable)),
        plan_{.environment = without_rank_variables(job.environment)} {
    for (int host = first_host; host < std::ssize(job.hosts); ++host) {
      if (!starts_by_fork(job, job.hosts[host])) remote_.push_back(host);
    }
  }

  StartPlan over_ssh(const Settings& settings) && {
    // A host that is reached as another user would reach the rest as that user too. One that is lost
    // might take its branches with it.
    const bool flat = job_.tolerates_faults || std::any_of(remote_.begin(), remote_.end(), [&](int host) {
                        return !job_.hosts[host].user.empty();
                      });
    for (std::size_t place = 0; place < remote_.size(); ++place) {
      const HostPlan& host = job_.hosts[remote_[place]];
      const std::string command = shell_command(followed_by(libraries_prefix_, daemon_words(remote_[place])));
      const std::size_t parent = flat ? 0 : place / ssh_tree_width;
      (parent == 0 ? plan_.direct : plan_.branches[remote_[parent - 1]])
          .push_back({{remote_[place]}, followed_by(ssh_command(settings, host), {command})});
    }
    return std::move(plan_);
  }

  StartPlan through_remote_shell(const Scheduler& scheduler) && {
    // pbs_demux takes two sockets for each daemon whose output is open, and can watch only 1,024.
    constexpr std::size_t most_with_output = 256;
    const ShellManners& manners = scheduler.manners;
    const Machine machine = this_machine(job_.environment);
    for (const int index : remote_) {
      Words words = daemon_words(index);
      if (!manners.passes_variables) words = followed_by(libraries_prefix_, words);
      if (manners.shares_output && plan_.direct.size() >= most_with_output) words = muted(words);
      if (manners.joins_words) words = {shell_command(std::move(words))};
      plan_.direct.push_back(
          {{index},
           followed_by(scheduler.remote_shell(job_.hosts[index], job_.environment, machine), words)});
    }
    if (manners.passes_variables) plan_.environment = without_host_variables(std::move(plan_.environment));
    plan_.environment = overlay(std::move(plan_.environment), job_.starter_variables);
    return std::move(plan_);
  }

  StartPlan through_slurm() && {
    for (const int host : remote_) plan_.host_of_label[job_.hosts[host].node_name] = host;
    for (RemoteStart& step : slurm_steps(job_, remote_)) {
      step.command =
          followed_by(std::move(step.command), daemon_words(std::string(DaemonCommand::slurm_label)));
      plan_.direct.push_back(std::move(step));
    }
    plan_.environment = without_slurm_task_variables(without_host_variables(std::move(plan_.environment)));
    return std::move(plan_);
  }

 private:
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
  Words libraries_prefix_;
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

bool needs_token_file(const JobPlan& job) {
  const Scheduler* scheduler = scheduler_of(job.launcher);
  return scheduler != nullptr && !scheduler->manners.passes_input;
}

StartPlan plan_start(const JobPlan& job, const Settings& settings, const std::string& executable,
                     const DaemonCommand& daemon, int first_host) {
  StartPlanner planner(job, executable, daemon, first_host);
  if (job.launcher == LauncherKind::slurm) return std::move(planner).through_slurm();
  if (const Scheduler* scheduler = scheduler_of(job.launcher))
    return std::move(planner).through_remote_shell(*scheduler);
  return std::move(planner).over_ssh(settings);
}

JobFacts facts_of(const JobPlan& job, const std::string& directory) {
  return {.name = fmt::format("{}-{}-{}", getpid(), job.number, host_name()),
          .programs = job.programs,
          .environment = job.environment,
          .directory = job.directory.empty() ? directory : job.directory,
          .process_mapping = process_mapping(job),
          .size = job.size,
          .slots = job.slots,
          .stdin_rank = job.stdin_rank,
          .binding = job.binding,
          .abi = job.abi,
          .file_mask = own_file_mask(),
          .slots_are_cores = job.slots_are_cores,
          .launcher_id = job.launcher_id,
          .number = job.number,
          .parent_port = job.parent_port,
          .tolerates_faults = job.tolerates_faults};
}

std::string shell_quoted(std::string_view word) {
  constexpr std::string_view plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+.,:/@";
  if (!word.empty() && word.find_first_not_of(plain) == std::string_view::npos) return std::string(word);
  std::string quoted = "'";
  for (const char letter : word) quoted += letter == '\'' ? "'\\''" : std::string(1, letter);
  return quoted + '\'';
}

}  // namespace plait
