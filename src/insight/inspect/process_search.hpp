#pragma once

#include <map>

#include "base/inspection.hpp"

namespace plait::insight {

// The value of a line of /proc/THREAD/status. Empty if the thread has gone.
std::string status_field(pid_t thread, std::string_view name);
// The numbers that name entries of a folder of /proc.
std::vector<pid_t> ids_in(const std::string& folder);

// Finds the process that a rank's wrappers have started.
class ProcessSearch {
 public:
  // The first that has started MPI and still runs. Else the deepest that has loaded MPI, or just the deepest.
  pid_t main_process_of(const RankProcesses& rank);

 private:
  std::vector<pid_t> family_of(pid_t process);

  std::map<pid_t, std::vector<pid_t>> children_;  // read on first use
};

}  // namespace plait::insight
