#include "launcher/system/children.hpp"

#include <fcntl.h>
#include <sched.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include <cerrno>
#include <csignal>
#include <cstring>

#include "base/error.hpp"

namespace plait {
namespace {

// All that the child needs between vfork and exec, where it must not allocate.
class Exec {
 public:
  Exec(const ProcessSpec& spec, int lifeline)
      : spec_(spec), lifeline_path_(fmt::format("/proc/self/fd/{}", lifeline)) {
    for (const auto& [name, value] : spec.environment)
      variables_.push_back(fmt::format("{}={}", name, value));
    argv_ = pointers_to(spec.arguments);
    envp_ = pointers_to(variables_);
    if (!spec.cpus.empty()) mask_.resize(spec.cpus.back() / CPU_SETSIZE + 1);
    for (const int cpu : spec.cpus) CPU_SET_S(cpu, mask_bytes(), mask_.data());
  }

  pid_t start() {
    // NOLINTNEXTLINE(bugprone-unsafe-functions): posix_spawn cannot bind a child to cores
    const pid_t child = vfork();
    if (child == 0) {
      failed_step_ = run();
      error_ = errno;
      _exit(127);
    }
    checked(child, "start a process (see `ulimit -u`)");
    if (failed_step_ != nullptr) fail("{}{}", failed_step_, errno_text(error_));
    return child;
  }

 private:
  static std::vector<char*> pointers_to(const std::vector<std::string>& texts) {
    std::vector<char*> pointers(texts.size() + 1);
    for (std::size_t index = 0; index < texts.size(); ++index)
      pointers[index] = const_cast<char*>(texts[index].c_str());
    return pointers;
  }

  std::size_t mask_bytes() const { return mask_.size() * sizeof(cpu_set_t); }

  // The death signal reaches the child alone. For the rest of its group, the child holds a pipe that nobody
  // writes to, and asks for SIGKILL in place of SIGIO when the parent's end closes.
  void die_with_parent() const {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    const int lifeline = open(lifeline_path_.c_str(), O_RDONLY | O_NONBLOCK);
    fcntl(lifeline, F_SETOWN, -getpgrp());
    fcntl(lifeline, F_SETSIG, SIGKILL);
    fcntl(lifeline, F_SETFL, O_ASYNC);
  }

  static void restore_signals() {
    for (const int signal : {SIGINT, SIGQUIT, SIGPIPE, SIGTTIN, SIGTTOU}) std::signal(signal, SIG_DFL);
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, nullptr);
  }

  // Returns only on failure, with the words that go before errno's text.
  const char* run() const {
    spec_.own_session ? setsid() : setpgid(0, 0);
    die_with_parent();
    for (int stream = 0; stream < 3; ++stream) dup2(spec_.streams[stream], stream);
    for (const int fd : spec_.inherited) fcntl(fd, F_SETFD, 0);
    if (spec_.descriptor_limit.rlim_cur != 0) setrlimit(RLIMIT_NOFILE, &spec_.descriptor_limit);
    if (!mask_.empty() && sched_setaffinity(0, mask_bytes(), mask_.data()) != 0) return "binding to cores: ";
    if (chdir(spec_.directory.c_str()) != 0) return "entering its directory: ";
    restore_signals();
    execvpe(spec_.path.c_str(), argv_.data(), envp_.data());
    return errno == ENOENT ? "its interpreter (check the #! line, and that it does not end in CRLF): " : "";
  }

  const ProcessSpec& spec_;
  std::string lifeline_path_;
  std::vector<std::string> variables_;
  std::vector<char*> argv_;
  std::vector<char*> envp_;
  std::vector<cpu_set_t> mask_;
  // The child writes these, in the memory that it shares with the parent.
  const char* volatile failed_step_ = nullptr;
  volatile int error_ = 0;
};

}  // namespace

Children::Children(EventLoop& loop) : exits_(loop, {SIGCHLD}, [this](int) { reap(); }) {}

pid_t Children::start(const ProcessSpec& spec, OnExit on_exit) {
  if (!lifeline_.ours) lifeline_ = pipe_to_child();
  const pid_t child = Exec(spec, lifeline_.theirs.get()).start();
  adopt(child, std::move(on_exit));
  return child;
}

void Children::adopt(pid_t child, OnExit on_exit) { running_.emplace(child, std::move(on_exit)); }

void Children::signal_all(int signal) const {
  for (const auto& [child, on_exit] : running_) kill(child, signal);
}

void Children::reap() {
  int status = 0;
  for (pid_t child = 0; (child = waitpid(-1, &status, WNOHANG)) > 0;) {
    if (const auto entry = running_.extract(child)) entry.mapped()(status);
  }
}

std::string describe_end(int wait_status) {
  if (WIFEXITED(wait_status)) return fmt::format("exited with status {}", WEXITSTATUS(wait_status));
  return fmt::format("was killed by signal {} ({})", WTERMSIG(wait_status), strsignal(WTERMSIG(wait_status)));
}

int shell_status(int wait_status) {
  return WIFEXITED(wait_status) ? WEXITSTATUS(wait_status) : 128 + WTERMSIG(wait_status);
}

}  // namespace plait
