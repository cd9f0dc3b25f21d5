// Makes the system refuse what a transport asks for. The linker routes the program's calls through here.
#pragma once

#include <functional>
#include <string_view>

namespace plait {

// In force while it lives, on the thread that made it.
struct Scarcity {
  Scarcity();
  Scarcity(const Scarcity&) = delete;
  ~Scarcity();

  // Asked with the name of each call that acquires something; "descriptor" is one that comes over a socket.
  std::function<bool(std::string_view call)> refuses;
  std::function<bool()> refuses_allocation;
  int backlog = 0;  // of new listeners, unless 0
};

// For TestJobOptions::before_thread.
void fail_if_thread_is_refused();

}  // namespace plait
