#pragma once

// The batch systems, each a row of one table with a file in launcher/plan/schedulers.

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/error.hpp"
#include "launcher/job_plan.hpp"
#include "launcher/plan/hosts/host_list.hpp"
#include "launcher/plan/hosts/host_names.hpp"
#include "launcher/plan/machine.hpp"

namespace plait {

// A host on which the scheduler can start a daemon.
struct GrantedNode {
  std::string name;
  std::string alias;  // what an edited node file calls it, or empty
  int index = 0;      // see HostPlan::node_file_line
  int het_group = -1;
  ThreadGrant threads;
  std::optional<std::vector<std::string>> gpus;  // no value: the daemon's own environment will say
};

// What a batch system granted to the job that mpirun runs in.
struct Grant {
  HostList hosts;                // the slots that a job gets if it names no hosts
  std::vector<HostList> groups;  // of a heterogeneous job
  std::vector<GrantedNode> nodes;
  std::optional<std::string> own_node;     // mpirun's host, where names are not to be looked up
  std::vector<std::string> own_variables;  // those that the scheduler has set, and sets anew on each host
  Environment starter_variables;           // see JobPlan
};

// A grant whose nodes are just `hosts`, each found by the place of its first entry.
Grant grant_of(HostList hosts);

// How a scheduler's remote shell treats the daemon's command.
struct ShellManners {
  bool passes_input = true;
  bool passes_variables = true;
  bool joins_words = false;  // as ssh does, for a shell to split again
  // The daemon's output goes to the batch job's, over a limited number of sockets.
  bool shares_output = false;
  // It finds a host by its place in the job, and so would start an outsider's ranks on another.
  bool counts_hosts = false;
  // It cannot be killed, and until it ends it holds a slot that the next mpirun may need.
  bool must_be_awaited = false;
};

using Notes = std::vector<std::string>;

struct Scheduler {
  std::string_view name;
  LauncherKind launcher;
  // Whether its variables are set. They may be left over from another job.
  bool (*is_announced)(const Environment&);
  // Throws Error, which names the variable or the file.
  Grant (*read_grant)(const Environment&, const Machine&);
  // What keeps it from starting daemons, such as a missing command. Empty if nothing does.
  std::string (*obstacle)(const Environment&, const Machine&, Notes&);
  // The words before a daemon's command. Null for Slurm, which starts many daemons in one step.
  std::vector<std::string> (*remote_shell)(const HostPlan&, const Environment&, const Machine&);
  // Adds what only the scheduler's files or server tell of each host. May be null.
  void (*allot)(std::span<HostPlan>, const Grant&, CommandLine&, const Machine&) = nullptr;
  ShellManners manners;
  // Its variables are seldom left over. So its hosts are an error if they cannot be read, and no scheduler
  // that is not trusted replaces them.
  bool is_trusted = false;
  // It runs inside another scheduler's job, and leaves that one's variables as they are. A shell elsewhere
  // may be connected to it, so its hosts count only if mpirun's is among them.
  bool is_nested = false;
  // Even mpirun's own host may need its starter, to get all that the job has there.
  bool may_start_own_host = false;
};

extern const Scheduler flux_scheduler;
extern const Scheduler grid_engine_scheduler;
extern const Scheduler lsf_scheduler;
extern const Scheduler pbs_scheduler;
extern const Scheduler slurm_scheduler;

// Those whose variables are set, in the order of preference.
std::vector<const Scheduler*> announced_schedulers(const Environment& environment);
// Null for `local` and `ssh`.
const Scheduler* scheduler_of(LauncherKind launcher);

// Whether each host learns of its own GPUs from the scheduler.
bool scheduler_deals_gpus(const Environment& environment);

// For the schedulers' own files.

inline bool is_set(const Environment& environment, std::string_view name) {
  return !value_of(environment, name).empty();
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

// `command` in `folder` if it is there, and otherwise its bare name.
std::string command_in(std::string_view folder, const std::string& command, const Machine& machine);
// The answer to a query that a job can do without, or else nothing. A slow one is given up, with a note.
std::string optional_answer(const std::vector<std::string>& query, std::string_view consequence,
                            const Machine& machine, Notes& notes);
// An obstacle unless the command can be found.
std::string unless_found(const std::string& command, const Machine& machine);

}  // namespace plait
