#include "launcher/plan/schedulers/scheduler.hpp"

#include <algorithm>

namespace plait {
namespace {

// Flux comes first, since it often runs inside another's job. Slurm can set PBS's variables for old scripts.
constexpr const Scheduler* schedulers[] = {&flux_scheduler, &slurm_scheduler, &pbs_scheduler, &lsf_scheduler,
                                           &grid_engine_scheduler};

}  // namespace

std::vector<const Scheduler*> announced_schedulers(const Environment& environment) {
  std::vector<const Scheduler*> announced;
  std::ranges::copy_if(schedulers, std::back_inserter(announced),
                       [&](const Scheduler* scheduler) { return scheduler->is_announced(environment); });
  return announced;
}

const Scheduler* scheduler_of(LauncherKind launcher) {
  const auto* found = std::ranges::find(schedulers, launcher, &Scheduler::launcher);
  return found == std::end(schedulers) ? nullptr : *found;
}

bool scheduler_deals_gpus(const Environment& environment) {
  return environment.contains("SLURM_JOB_ID") || environment.contains("PBS_GPUFILE") ||
         environment.contains("PBS_JOBID") || !announced_schedulers(environment).empty();
}

Grant grant_of(HostList hosts) {
  if (hosts.slots() == 0) fail("it has no slot");
  Grant grant{.hosts = std::move(hosts)};
  for (const Host& host : grant.hosts.hosts())
    grant.nodes.push_back({.name = host.name, .index = host.first_entry});
  return grant;
}

std::string command_in(std::string_view folder, const std::string& command, const Machine& machine) {
  const std::string path = fmt::format("{}/{}", folder, command);
  return !folder.empty() && machine.has_command(path) ? path : command;
}

std::string optional_answer(const std::vector<std::string>& query, std::string_view consequence,
                            const Machine& machine, Notes& notes) {
  try {
    return machine.output_of(query, std::chrono::seconds(2)).value_or("");
  } catch (const Error& error) {
    notes.push_back(fmt::format("{}, so {}", error.what(), consequence));
    return "";
  }
}

std::string unless_found(const std::string& command, const Machine& machine) {
  return machine.has_command(command) ? "" : command + " is not on PATH";
}

}  // namespace plait
