#include "runtime/own_mpirun.hpp"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <mutex>

#include "base/installation.hpp"
#include "base/service_wire.hpp"
#include "runtime/final_flush.hpp"

namespace plait {
namespace {

// It has no destructor, since a program may finalize MPI while it exits.
struct OwnMpirun {
  std::mutex starting;
  std::array<char, 64> socket_name{};
  std::atomic<pid_t> owner = 0;  // a fork of the process has no mpirun
  std::atomic<int> lifeline = -1;
  std::atomic<bool> jobs_may_finish = false;
};
constinit OwnMpirun the_mpirun;

// Out of the way of the numbers that the child gets them under.
FileDescriptor moved_up(FileDescriptor descriptor) {
  return FileDescriptor(
      checked(fcntl(descriptor.get(), F_DUPFD_CLOEXEC, own_mpirun::lifeline + 1), "copy a descriptor"));
}

void run_mpirun(std::vector<std::string> words, int listener, int lifeline) {
  std::vector<char*> arguments(words.size() + 1);
  std::ranges::transform(words, arguments.begin(), [](std::string& word) { return word.data(); });
  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigset_t none;
  sigemptyset(&none);
  posix_spawnattr_setsigmask(&attributes, &none);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
  int error = posix_spawn_file_actions_adddup2(&files, listener, own_mpirun::listener);
  if (error == 0) error = posix_spawn_file_actions_adddup2(&files, lifeline, own_mpirun::lifeline);
  if (error == 0) error = posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  pid_t child = 0;
  if (error == 0)
    error = posix_spawn(&child, arguments.front(), &files, &attributes, arguments.data(), environ);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&files);
  if (error != 0) {
    fail(ErrorClass::spawn,
         "cannot run {}, which a process needs to spawn: {}; start the program with mpirun", words.front(),
         errno_text(error));
  }
  // It exits at once, and a fork of it goes on. The program may reap it first.
  while (waitpid(child, nullptr, 0) < 0 && errno == EINTR) {
  }
}

void start_own_mpirun(bool is_launched) {
  const std::string name = new_service_name();
  const FileDescriptor listener = moved_up(listen_for_service(name));
  int ends[2];
  checked(socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends), "make a socket pair");
  FileDescriptor ours(ends[0]);
  const FileDescriptor theirs = moved_up(FileDescriptor(ends[1]));

  std::vector<std::string> words = {own_prefix() + "/bin/mpirun", own_mpirun::flag, std::to_string(getpid())};
  if (is_launched) words.emplace_back(own_mpirun::unbound);
  run_mpirun(std::move(words), listener.get(), theirs.get());

  name.copy(the_mpirun.socket_name.data(), the_mpirun.socket_name.size() - 1);
  FileDescriptor(the_mpirun.lifeline.exchange(ours.release())).reset();
  the_mpirun.owner = getpid();
}

// mpirun sends nothing before its end.
bool has_exited(int lifeline) {
  pollfd end{.fd = lifeline, .events = POLLIN};
  return poll(&end, 1, 0) > 0;
}

// This runs after all of the program's exit handlers.
[[gnu::destructor]] void await_own_mpirun() {
  if (the_mpirun.owner != getpid()) return;
  const int lifeline = the_mpirun.lifeline;
  if (the_mpirun.jobs_may_finish) send(lifeline, "", 1, MSG_NOSIGNAL);
  shutdown(lifeline, SHUT_WR);
  flush_files_before_abort();  // the wait may be long, and end with a signal
  unsigned char status = 0;    // comes only if a job has failed
  for (ssize_t length = 1; length > 0 || (length < 0 && errno == EINTR);)
    length = recv(lifeline, &status, 1, 0);
  if (status != 0) _exit(status);
}

}  // namespace

std::string own_mpiruns_socket(bool is_launched) {
  const std::lock_guard lock(the_mpirun.starting);
  if (the_mpirun.owner != getpid() || has_exited(the_mpirun.lifeline)) start_own_mpirun(is_launched);
  the_mpirun.jobs_may_finish = false;
  return the_mpirun.socket_name.data();
}

void let_spawned_jobs_finish() { the_mpirun.jobs_may_finish = true; }

}  // namespace plait
