#include "base/inspection.hpp"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/wait.h>

#include <cerrno>

#include "base/codec.hpp"
#include "base/installation.hpp"
#include "base/memory_file.hpp"

namespace plait {
namespace {

// Returns an errno value. Of the environment, the program gets only what it may need to load.
int spawn_inspector(pid_t& process, std::string program, int input, int output) {
  const char* libraries = std::getenv("LD_LIBRARY_PATH");
  std::string variable = fmt::format("LD_LIBRARY_PATH={}", libraries != nullptr ? libraries : "");
  char* const arguments[] = {program.data(), nullptr};
  char* const variables[] = {variable.data(), nullptr};
  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  int error = posix_spawn_file_actions_adddup2(&files, input, STDIN_FILENO);
  if (error == 0) error = posix_spawn_file_actions_adddup2(&files, output, STDOUT_FILENO);
  if (error == 0) error = posix_spawn_file_actions_addopen(&files, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
  if (error == 0) error = posix_spawn(&process, program.c_str(), &files, nullptr, arguments, variables);
  posix_spawn_file_actions_destroy(&files);
  return error;
}

}  // namespace

Inspection::Inspection(Task task, std::string_view request)
    : program_(own_prefix() + "/lib/plait/plait-inspect") {
  const FileDescriptor input = make_memory(sizeof task + request.size());
  if (!write_all(input.get(), to_bytes(task)) || !write_all(input.get(), request))
    fail_with_errno("fill a memory file");
  lseek(input.get(), 0, SEEK_SET);
  int ends[2];
  checked(pipe2(ends, O_CLOEXEC), "make a pipe");
  output_.reset(ends[0]);
  const FileDescriptor theirs(ends[1]);
  const int error = spawn_inspector(process_, program_, input.get(), theirs.get());
  if (error == ENOENT) fail("{} is missing; build Plait with elfutils' libdw", program_);
  if (error != 0) fail("cannot run {}: {}", program_, errno_text(error));
}

bool Inspection::read_more() {
  char part[4096];
  const ssize_t length = read(output_.get(), part, sizeof part);
  if (length > 0) bytes_.append(part, length);
  return length > 0 || (length < 0 && errno == EINTR);
}

void Inspection::await_end() {
  for (pollfd output{.fd = output_.get(), .events = POLLIN}; Clock::now() - began_ < 2 * time_limit;) {
    if (poll(&output, 1, 1000) <= 0 || read_more()) continue;
    while (waitpid(process_, nullptr, 0) < 0 && errno == EINTR) {
    }
    return;
  }
}

std::string Inspection::answer() const {
  std::string last;
  try {
    for (Decoder answers(bytes_); !answers.is_at_end();) last = answers.next<std::string>();
  } catch (const Error&) {
    if (!last.empty()) return last;  // it has ended in the middle of a better one
  }
  if (!last.empty()) return last;
  if (Clock::now() - began_ >= time_limit) fail("{} has not answered in {} s", program_, time_limit.count());
  fail("{} has failed; check that this host has elfutils' libdw", program_);
}

}  // namespace plait
