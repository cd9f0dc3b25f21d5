#pragma once

#include "launcher/control/service_desk.hpp"
#include "launcher/system/process_handle.hpp"

namespace plait {

// A process that has started this mpirun for its spawns. It stands in for the first job.
class Owner {
 public:
  // `on_death` runs if it ends without waiting for its jobs.
  Owner(EventLoop& loop, pid_t process, SendMessage send, std::function<void()> on_death);

  ServiceDesk& desk() { return desk_; }
  bool may_spawn() const { return state_ == State::running; }
  // Ends it as a rank is ended, unless it is exiting anyway.
  void end() const;
  // One that is exiting makes a failure of its jobs its own.
  void tell_status(int status) const;

 private:
  enum class State : std::uint8_t { running, exiting, dead };

  void read_lifeline();
  void die();

  pid_t id_;
  ProcessHandle process_;  // tells of its death even if a fork of it holds the lifeline open
  FileDescriptor lifeline_{own_mpirun::lifeline};
  ServiceDesk desk_;
  std::function<void()> on_death_;
  State state_ = State::running;
  Subscription reading_;
  Subscription watching_;
};

// Leaves the owner's children, so that its wait() does not see mpirun, and its process group, so that Ctrl-C
// is for it to handle. Closes what else it has passed on.
void detach_from_owner();

}  // namespace plait
