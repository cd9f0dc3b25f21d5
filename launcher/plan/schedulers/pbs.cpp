// OpenPBS, PBS Professional and Torque.

#include <algorithm>
#include <cctype>
#include <filesystem>

#include "base/list_file.hpp"
#include "base/text.hpp"
#include "launcher/plan/hosts/host_file.hpp"
#include "launcher/plan/schedulers/pbs_resources.hpp"
#include "launcher/plan/schedulers/scheduler.hpp"

namespace plait {
namespace {

bool is_in_pbs_job(const Environment& environment) { return is_set(environment, "PBS_NODEFILE"); }

bool is_torque(const Environment& environment) {
  return lower_case(value_of(environment, "PBS_VERSION")).starts_with("torque") ||
         environment.contains("PBS_NUM_PPN");
}

// These files of PBS's only help, so one that cannot be read counts as empty.
template <class Read>
auto read_or_empty(Read read, const std::string& path) -> decltype(read(path)) {
  try {
    return read(path);
  } catch (const Error&) {
    return {};
  }
}

// The settings of pbs.conf. As for PBS's own commands, a variable wins over the file.
Environment pbs_configuration(Environment environment) {
  const std::string path(is_set(environment, "PBS_CONF_FILE") ? environment["PBS_CONF_FILE"]
                                                              : "/etc/pbs.conf");
  for (const std::string& line : split(read_or_empty(read_list_file, path), "\n")) {
    if (const auto parts = split(line, "="); parts.size() == 2) environment.emplace(parts[0], parts[1]);
  }
  return environment;
}

// The node file as PBS wrote it, `aux/JOB` in its home. Scripts often point PBS_NODEFILE at an edited copy.
// Empty if it cannot be found.
std::string original_node_file(const Environment& environment) {
  const std::filesystem::path given = value_of(environment, "PBS_NODEFILE");
  const std::string_view job = value_of(environment, "PBS_JOBID");
  if (job.empty() ||
      (given.filename() == job && given.parent_path().string().find("/aux") != std::string::npos))
    return given;
  const Environment settings = pbs_configuration(environment);
  const std::string gpu_folder = std::filesystem::path(value_of(environment, "PBS_GPUFILE")).parent_path();
  for (const std::string& folder :
       {gpu_folder, fmt::format("{}/aux", value_of(settings, "PBS_MOM_HOME")),
        fmt::format("{}/aux", value_of(settings, "PBS_HOME")), std::string("/var/spool/torque/aux")}) {
    if (std::string path = fmt::format("{}/{}", folder, job); read_or_empty(read_host_file, path).slots() > 0)
      return path;
  }
  return "";
}

// Whether a network's suffix begins at `at`, as in n1-ib, n1.opa.lab or n1ib0. n10 and n1-2 are other hosts.
bool starts_suffix(std::string_view name, std::size_t at) {
  if (name.substr(at).starts_with("ib")) return std::isdigit(name[at - 1]) != 0;
  return name.find_first_of("-_.", at) == at && at + 1 < name.size() && std::isalpha(name[at + 1]) != 0;
}

// PBS starts a task by its line in the original, whatever PBS_NODEFILE says.
std::vector<GrantedNode> nodes_by_original(const Grant& edited, const HostList& original) {
  std::vector<GrantedNode> nodes = grant_of(original).nodes;
  // Where every host is in its place, any suffix will do.
  const bool is_renamed =
      std::ranges::equal(edited.hosts.hosts(), original.hosts(), [](const Host& copy, const Host& host) {
        return copy.name != host.name && copy.name.starts_with(short_name(host.name));
      });
  for (std::size_t i = 0; is_renamed && i < edited.nodes.size(); ++i) nodes[i].alias = edited.nodes[i].name;
  if (is_renamed) return nodes;

  std::multimap<std::string, GrantedNode*> by_short_name;
  for (GrantedNode& node : nodes) by_short_name.emplace(lower_case(short_name(node.name)), &node);
  for (const GrantedNode& copy : edited.nodes) {
    const std::string name = lower_case(copy.name);
    for (std::size_t end = name.size(); end > 0; --end) {
      const std::string stem = name.substr(0, end);
      if ((end < name.size() && !starts_suffix(name, end)) || by_short_name.count(stem) != 1) continue;
      GrantedNode& node = *by_short_name.find(stem)->second;
      if (!is_same_host(name, node.name)) node.alias = copy.name;
      break;
    }
  }
  return nodes;
}

Grant read_pbs_grant(const Environment& environment, const Machine&) {
  Grant grant = grant_of(from_variable(environment, "PBS_NODEFILE", read_host_file));
  const std::string original = original_node_file(environment);
  if (!original.empty() && original != value_of(environment, "PBS_NODEFILE")) {
    grant.nodes = nodes_by_original(grant, read_host_file(original));
    grant.starter_variables["PBS_NODEFILE"] = original;
  }
  grant.own_variables = {"NCPUS"};
  return grant;
}

// PBS lists the script's host first.
bool may_be_original(const Environment& environment, const Machine& machine) {
  const std::string first = from_variable(environment, "PBS_NODEFILE", read_host_file).hosts().front().name;
  return is_same_host(first, machine.name) || machine.has_address_of(first);
}

std::string pbs_obstacle(const Environment& environment, const Machine& machine, Notes&) {
  if (!machine.has_command("pbs_tmrsh") && !machine.has_command("pbsdsh"))
    return "neither pbs_tmrsh nor pbsdsh is on PATH";
  if (original_node_file(environment).empty() && !may_be_original(environment, machine))
    return "PBS_NODEFILE has been changed, and PBS's own is not found (give the copy to --hostfile instead)";
  return "";
}

std::vector<std::string> pbs_shell(const HostPlan& host, const Environment& environment,
                                   const Machine& machine) {
  if (machine.has_command("pbs_tmrsh")) return {"pbs_tmrsh", host.node_name};
  if (is_torque(environment)) return {"pbsdsh", "-h", host.node_name};
  return {"pbsdsh", "-n", std::to_string(host.node_file_line), "--"};
}

}  // namespace

const Scheduler pbs_scheduler = {.name = "PBS",
                                 .launcher = LauncherKind::pbs,
                                 .is_announced = is_in_pbs_job,
                                 .read_grant = read_pbs_grant,
                                 .obstacle = pbs_obstacle,
                                 .remote_shell = pbs_shell,
                                 .allot = allot_pbs_resources,
                                 .manners = {.passes_input = false,
                                             .passes_variables = false,
                                             .shares_output = true,
                                             .counts_hosts = true},
                                 .is_trusted = true};

}  // namespace plait
