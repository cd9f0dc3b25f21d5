#pragma once

#include "launcher/control/messages.hpp"
#include "launcher/system/children.hpp"

namespace plait {

// The job's environment as it holds on the daemon's host.
Environment environment_on_host(const JobFacts& job, const HostPlan& host);
// The job's directory, or what stands in for it there.
std::string directory_on_host(const JobFacts& job, const Environment& environment);

// Works out each rank's file, directory, cores and environment on the daemon's host.
class RankSetup {
 public:
  // Gives the process mpirun's umask. Throws if the host lacks the cores, the GPUs or the interface.
  // Warnings, and bindings if asked for, go to `send`.
  RankSetup(const JobFacts& job, const HostPlan& host, SendMessage send);

  // All but the descriptors. Throws StartError if the program or its directory is missing.
  ProcessSpec spec_of(int local_rank);
  // Lets other jobs have them.
  void release_cores() { resources_.claims.clear(); }

 private:
  ProcessSpec spec_of_program(const Program& program, int first_rank) const;

  const JobFacts& job_;
  const HostPlan& host_;
  SendMessage send_;
  Environment environment_;
  std::string directory_;
  std::string interfaces_;  // empty: as the job's settings say
  std::string host_cpus_;
  HostResources resources_;
  std::map<int, ProcessSpec> programs_;
};

// Has the status that a shell would give: 127 for a missing program, else 126.
struct StartError : std::runtime_error {
  StartError(int status, const std::string& cause) : runtime_error(cause), status(status) {}
  int status;
};

}  // namespace plait
