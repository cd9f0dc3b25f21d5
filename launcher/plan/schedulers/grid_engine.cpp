#include "base/list_file.hpp"
#include "base/text.hpp"
#include "launcher/plan/limits.hpp"
#include "launcher/plan/schedulers/scheduler.hpp"
#include "launcher/plan/wording.hpp"

namespace plait {
namespace {

bool is_in_grid_engine_job(const Environment& environment) { return is_set(environment, "PE_HOSTFILE"); }

// Lines read `HOST SLOTS QUEUE BINDING`. A host has one for each of its queues.
Grant read_pe_hostfile(const std::string& path) {
  HostList hosts;
  for_each_entry(read_list_file(path), path, [&](std::string_view line) {
    const std::vector<std::string> fields = split(line, " \t");
    if (fields.size() < 2) fail("{} is not of the form HOST SLOTS QUEUE BINDING", in_quotes(line));
    hosts.add({.name = fields[0], .slots = parse_count(fields[1], "the slot count", 0)});
  });
  return grant_of(std::move(hosts));
}

Grant read_grid_engine_grant(const Environment& environment, const Machine&) {
  Grant grant = from_variable(environment, "PE_HOSTFILE", read_pe_hostfile);
  grant.own_variables = {"QUEUE", "SGE_BINDING", "SGE_JOB_SPOOL_DIR"};
  // The job's temporary folder is JOB.TASK.QUEUE, and another host may be in another queue.
  const std::string own_folder = fmt::format("/{}.", value_of(environment, "JOB_ID"));
  for (const char* name : {"TMPDIR", "TMP"}) {
    const std::string_view folder = value_of(environment, name);
    if (folder.ends_with(value_of(environment, "QUEUE")) && folder.find(own_folder) != folder.npos)
      grant.own_variables.emplace_back(name);
  }
  return grant;
}

std::string grid_engine_command(const std::string& command, const Environment& environment,
                                const Machine& machine) {
  if (!is_set(environment, "SGE_ROOT")) return command;
  return command_in(fmt::format("{}/bin/{}", value_of(environment, "SGE_ROOT"), value_of(environment, "ARC")),
                    command, machine);
}

std::string grid_engine_obstacle(const Environment& environment, const Machine& machine, Notes& notes) {
  if (!is_set(environment, "JOB_ID")) return "JOB_ID is not set";
  if (auto missing = unless_found(grid_engine_command("qrsh", environment, machine), machine);
      !missing.empty())
    return missing;
  // Some sites let no execution host ask. Then qrsh is tried.
  const std::string name(value_of(environment, "PE"));
  const std::string settings =
      optional_answer({grid_engine_command("qconf", environment, machine), "-sp", name},
                      "control_slaves is taken to be TRUE", machine, notes);
  for (const std::string& line : split(lower_case(settings), "\n")) {
    if (line.starts_with("control_slaves") && line.ends_with("false"))
      return fmt::format("the parallel environment {} has control_slaves FALSE", name);
  }
  return "";
}

// If qrsh is killed, so is its task, and for that Grid Engine ends the whole batch job. In a session of its
// own it outlives mpirun, and ends with its daemon.
std::vector<std::string> grid_engine_shell(const HostPlan& host, const Environment& environment,
                                           const Machine& machine) {
  return {"setsid",   "--wait", grid_engine_command("qrsh", environment, machine),
          "-inherit", "-V",     host.node_name};
}

}  // namespace

const Scheduler grid_engine_scheduler = {.name = "Grid Engine",
                                         .launcher = LauncherKind::grid_engine,
                                         .is_announced = is_in_grid_engine_job,
                                         .read_grant = read_grid_engine_grant,
                                         .obstacle = grid_engine_obstacle,
                                         .remote_shell = grid_engine_shell,
                                         .manners = {.joins_words = true, .must_be_awaited = true}};

}  // namespace plait
