#pragma once

#include <set>

#include "launcher/control/messages.hpp"
#include "launcher/supervise/mpir.h"

namespace plait {

// A rank or mpirun that a debugger has stopped must not count as lost. The user's own settings stay.
void lift_time_limits_if_debugged(Environment& environment);

// Shows debuggers where the ranks of the first job run. It is filled in any case, so that one can attach to a
// job that hangs.
class ProcessTable {
 public:
  explicit ProcessTable(const JobPlan& job) : job_(job) {}
  ProcessTable(const ProcessTable&) = delete;
  ~ProcessTable();

  void note(const std::string& host, message::Running running);
  // For each host's part of each barrier. The first holds the ranks in MPI_Init, and a debugger stops here
  // before it ends.
  void host_waits();

 private:
  const char* kept(std::string name) { return names_.insert(std::move(name)).first->c_str(); }

  const JobPlan& job_;
  std::set<std::string> names_;
  std::vector<MPIR_PROCDESC> ranks_;
  int ranks_known_ = 0;
  std::size_t parts_filled_ = 0;
};

}  // namespace plait
