#pragma once

#include <optional>

#include "base/inspection.hpp"
#include "launcher/system/process_handle.hpp"

namespace plait {

// The process that the daemon has started for a rank, and the one that runs MPI. They differ behind a
// wrapper, and either may outlive the other.
class RankProcess {
 public:
  explicit RankProcess(pid_t started) : started_(started) {}

  pid_t started() const { return started_; }
  // To its process group, so that it gets past a wrapper script.
  void signal(int number) const;
  void reaped(int wait_status) { wait_status_ = wait_status; }
  std::optional<int> wait_status() const { return wait_status_; }

  void started_mpi(pid_t process) { started_mpi_.push_back(process); }
  RankProcesses candidates() const { return {started_, started_mpi_}; }
  // The one that runs MPI, or else the started one.
  pid_t process_to_debug() const;

  // `on_end` is called if that process is behind a wrapper, once it has ended.
  void identify_mpi_process(EventLoop& loop, pid_t process, const EventLoop::Handler& on_end);
  // These two are for a rank that is reaped. A rank has stopped when nothing runs that could be its MPI
  // process.
  void kill_remains();
  bool has_stopped() const;

 private:
  pid_t started_;
  std::vector<pid_t> started_mpi_;
  std::optional<int> wait_status_;
  bool is_identified_ = false;
  bool has_killed_group_ = false;  // its id may pass to another after that
  ProcessHandle wrapped_;
  Subscription ending_;
};

}  // namespace plait
