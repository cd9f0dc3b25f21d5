#pragma once

#include <set>

#include "launcher/control/messages.hpp"
#include "launcher/system/event_loop.hpp"

namespace plait {

// Finds another MPI where the audit library cannot be: in a program without shared libraries, behind a
// script's `env -i`, and in a container. Now and then it looks at the processes of ranks that are outside
// MPI.
class ProcessWatch {
 public:
  struct Outsider {
    pid_t process;
    std::string name;  // of the rank
  };
  using ListOutsiders = std::function<std::vector<Outsider>()>;

  ProcessWatch(EventLoop& loop, ListOutsiders outsiders, SendMessage send);

 private:
  void look_after(Duration delay);
  std::optional<message::Warning> warning_of_family(const Outsider& rank);
  std::optional<message::Warning> warning_of_process(pid_t process, std::string_view rank);

  EventLoop& loop_;
  ListOutsiders outsiders_;
  SendMessage send_;
  std::set<std::set<std::string>> files_seen_;  // together in a process
  Subscription looking_;
};

}  // namespace plait
