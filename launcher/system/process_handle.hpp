#pragma once

#include <poll.h>
#include <sys/syscall.h>

#include "base/file_descriptor.hpp"
#include "launcher/system/event_loop.hpp"

namespace plait {

// A process that need not be a child, and whose id cannot pass to another.
class ProcessHandle {
 public:
  ProcessHandle() = default;
  // Empty, with errno set, if the process has gone or Linux is older than 5.3.
  explicit ProcessHandle(pid_t process) : pidfd_(static_cast<int>(syscall(SYS_pidfd_open, process, 0))) {}

  explicit operator bool() const { return static_cast<bool>(pidfd_); }
  // Readable once all of its threads have ended.
  int descriptor() const { return pidfd_.get(); }
  bool has_ended() const { return is_ready(pidfd_.get(), POLLIN); }
  void signal(int number) const { syscall(SYS_pidfd_send_signal, pidfd_.get(), number, nullptr, 0); }

 private:
  FileDescriptor pidfd_;
};

}  // namespace plait
