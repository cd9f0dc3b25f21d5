#pragma once

#include "base/settings.hpp"
#include "launcher/control/messages.hpp"
#include "launcher/start/daemon_command.hpp"

namespace plait {

// Which commands start the remote daemons, and who runs them. Only the starting forms a tree: every daemon
// then calls mpirun itself.
struct StartPlan {
  std::vector<RemoteStart> direct;                   // run by mpirun
  std::map<int, std::vector<RemoteStart>> branches;  // run by the daemon of the host with that index
  std::map<std::string, int, std::less<>> host_of_label;
  Environment environment;  // of mpirun's commands
};

// Whether mpirun makes the host's daemon itself, by fork.
bool starts_by_fork(const JobPlan& job, const HostPlan& host);

// Whether the remote shell may fail to pass standard input on, so that the launch token must lie in a file.
bool needs_token_file(const JobPlan& job);

// For the job's hosts from `first_host` on. `daemon` lacks only its label. `executable` must be mpirun's path
// on every host.
StartPlan plan_start(const JobPlan& job, const Settings& settings, const std::string& executable,
                     const DaemonCommand& daemon, int first_host = 0);

JobFacts facts_of(const JobPlan& job, const std::string& directory);

// A word that a shell takes as plain text.
std::string shell_quoted(std::string_view word);

}  // namespace plait
