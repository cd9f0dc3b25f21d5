#include "launcher/plan/scheduler.hpp"

#include "base/error.hpp"
#include "base/text.hpp"
#include "launcher/plan/command_line.hpp"
#include "launcher/plan/host_file.hpp"
#include "launcher/plan/list_file.hpp"
#include "launcher/plan/node_list.hpp"
#include "launcher/plan/wording.hpp"

namespace plait {
namespace {

std::string_view first_set(const Environment& environment, std::string_view name, std::string_view fallback) {
  return value_of(environment, name).empty() ? fallback : name;
}

// Calls `read` with a variable's value, and names the variable in any error.
template <class Read>
auto from_variable(const Environment& environment, std::string_view name, Read read) {
  try {
    return read(std::string(value_of(environment, name)));
  } catch (const Error& error) {
    fail("{}: {}", name, error.what());
  }
}

// Inside a step on some of the job's nodes, the task counts are the step's.
std::string_view slurm_counts_variable(const Environment& environment, std::string_view nodes_variable) {
  const std::string_view step_nodes = value_of(environment, "SLURM_STEP_NODELIST");
  if (!step_nodes.empty() && step_nodes != value_of(environment, nodes_variable))
    return "SLURM_JOB_CPUS_PER_NODE";
  return first_set(environment, "SLURM_TASKS_PER_NODE", "SLURM_JOB_CPUS_PER_NODE");
}

HostList slurm_hosts(const Environment& environment, std::string_view nodes_variable) {
  const std::string_view counts_variable = slurm_counts_variable(environment, nodes_variable);
  std::vector<int> counts = from_variable(environment, counts_variable, expand_task_counts);
  return from_variable(environment, nodes_variable, [&](const std::string& list) {
    const std::vector<std::string> names = expand_node_list(list);
    if (counts.empty()) counts.assign(names.size(), 1);
    if (counts.size() != names.size()) {
      fail("it names {} hosts, but {} has counts for {}", names.size(), counts_variable, counts.size());
    }
    HostList hosts;
    for (std::size_t i = 0; i < names.size(); ++i) hosts.add({.name = names[i], .slots = counts[i]});
    if (hosts.slots() == 0) fail("it has no slot");
    return hosts;
  });
}

}  // namespace

std::optional<Grant> scheduler_grant(const Environment& environment) {
  const std::string_view nodes = first_set(environment, "SLURM_JOB_NODELIST", "SLURM_NODELIST");
  if (!value_of(environment, nodes).empty())
    return Grant{LauncherKind::slurm, slurm_hosts(environment, nodes)};
  if (value_of(environment, "PBS_NODEFILE").empty()) return std::nullopt;
  return Grant{LauncherKind::pbs, from_variable(environment, "PBS_NODEFILE", read_host_file)};
}

bool scheduler_deals_gpus(const Environment& environment) {
  return environment.contains("SLURM_JOB_ID") || environment.contains("PBS_GPUFILE");
}

std::vector<GrantedGpu> parse_gpu_file(std::string_view text, std::string_view path) {
  constexpr std::string_view mark = "-gpu";
  std::vector<GrantedGpu> gpus;
  for_each_entry(text, path, [&](std::string_view entry) {
    const std::string line = lower_case(entry);
    const std::size_t at = line.rfind(mark);
    if (at == 0 || at == line.npos || !parse_number<unsigned>(line.substr(at + mark.size()))) {
      fail("{} is not of the form HOST-gpuINDEX", in_quotes(entry));
    }
    gpus.push_back({line.substr(0, at), line.substr(at + mark.size())});
  });
  return gpus;
}

std::vector<GrantedGpu> granted_gpus(const Environment& environment) {
  // Torque sets the variable in jobs without GPUs too, and then writes no file.
  const std::string path(value_of(environment, "PBS_GPUFILE"));
  if (path.empty() || access(path.c_str(), F_OK) != 0) return {};
  return parse_gpu_file(read_list_file(path), path);
}

}  // namespace plait
