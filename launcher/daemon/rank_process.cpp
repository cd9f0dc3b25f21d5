#include "launcher/daemon/rank_process.hpp"

#include <cerrno>
#include <csignal>

namespace plait {

void RankProcess::signal(int number) const {
  // A rank may have left its group.
  if (!wait_status_) kill(getpgid(started_) == started_ ? -started_ : started_, number);
}

// In a container, a process may know itself by a number that is another's here.
pid_t RankProcess::process_to_debug() const {
  for (const pid_t process : started_mpi_) {
    if (process == started_ || getsid(process) == getsid(0)) return process;
  }
  return started_;
}

void RankProcess::identify_mpi_process(EventLoop& loop, pid_t process, const EventLoop::Handler& on_end) {
  ending_.reset();
  wrapped_ = {};
  is_identified_ = process == started_;
  if (is_identified_) return;
  const auto ended = [this, on_end] {
    ending_.reset();
    on_end();
  };
  wrapped_ = ProcessHandle(process);
  is_identified_ = wrapped_ || errno == ESRCH;
  if (is_identified_)
    ending_ = wrapped_ ? loop.when_readable(wrapped_.descriptor(), ended) : loop.after({}, ended);
}

void RankProcess::kill_remains() {
  if (!std::exchange(has_killed_group_, true)) kill(-started_, SIGKILL);
  if (wrapped_) wrapped_.signal(SIGKILL);
}

bool RankProcess::has_stopped() const {
  return is_identified_ ? !wrapped_ || wrapped_.has_ended() : kill(-started_, 0) != 0;
}

}  // namespace plait
