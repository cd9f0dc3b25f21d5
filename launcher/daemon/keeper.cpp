#include "launcher/daemon/keeper.hpp"

#include <poll.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include <cstdio>

#include "base/clock.hpp"
#include "base/environment.hpp"
#include "base/error.hpp"
#include "launcher/daemon/leftovers.hpp"
#include "launcher/system/children.hpp"

namespace plait {
namespace {

// Returns whether any child is left.
bool reap_dead_children() {
  pid_t reaped = 0;
  while ((reaped = waitpid(-1, nullptr, WNOHANG)) > 0) {
  }
  return reaped == 0;
}

// A process group of its own keeps it out of the way of signals meant for its parent's.
void become_reaper(const char* name) {
  setpgid(0, 0);
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  prctl(PR_SET_NAME, name);
}

int keep(pid_t daemon, const sigset_t& signals) {
  for (;;) {
    const int signal = sigwaitinfo(&signals, nullptr);
    if (signal == SIGINT || signal == SIGTERM || signal == SIGHUP) kill(daemon, signal);
    int status = 0;
    if (waitpid(daemon, &status, WNOHANG) == daemon) return shell_status(status);
  }
}

int run_reporting_errors(const std::function<int()>& daemon) {
  try {
    return daemon();
  } catch (const std::exception& error) {
    std::fprintf(stderr, "mpirun's daemon on %s: %s\n", host_name().c_str(), error.what());
    return 1;
  }
}

}  // namespace

void kill_descendants() {
  // A killed child's children fall to this process, for the next round. One stuck in the kernel is left.
  const Instant deadline = Clock::now() + std::chrono::seconds(3);
  while (reap_dead_children() && Clock::now() < deadline) {
    for (const pid_t child : own_children()) kill(child, SIGKILL);
    poll(nullptr, 0, 2);
  }
}

void run_with_keeper(const std::function<int()>& daemon, const std::function<void()>& before_keeping) {
  sigset_t signals;
  sigfillset(&signals);
  sigprocmask(SIG_SETMASK, &signals, nullptr);
  become_reaper("plait-keeper");
  const pid_t keeper = getpid();
  const pid_t child = fork();
  int status = 1;
  if (child == 0) {
    become_reaper("plait-daemon");
    prctl(PR_SET_PDEATHSIG, keeper_lost_signal);
    if (getppid() == keeper) status = run_reporting_errors(daemon);
  } else if (child > 0) {
    before_keeping();
    status = keep(child, signals);
  } else {
    std::perror("mpirun: cannot start a daemon");
  }
  kill_descendants();
  _exit(status);
}

}  // namespace plait
