#include "launcher/plan/schedulers/command_output.hpp"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/wait.h>

#include <array>
#include <csignal>
#include <thread>

#include "base/error.hpp"
#include "base/file_descriptor.hpp"
#include "base/list_file.hpp"
#include "base/text.hpp"

namespace plait {
namespace {

using Deadline = std::chrono::steady_clock::time_point;

// The child leads a process group of its own.
std::optional<pid_t> spawn_with_output(std::vector<std::string> command, int output) {
  std::vector<char*> words;
  words.reserve(command.size() + 1);
  for (std::string& word : command) words.push_back(word.data());
  words.push_back(nullptr);
  posix_spawn_file_actions_t streams;
  posix_spawn_file_actions_init(&streams);
  posix_spawn_file_actions_addopen(&streams, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_adddup2(&streams, output, STDOUT_FILENO);
  posix_spawn_file_actions_addopen(&streams, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
  pid_t child = 0;
  const int error = posix_spawnp(&child, words.front(), &streams, &attributes, words.data(), environ);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&streams);
  return error == 0 ? std::optional(child) : std::nullopt;
}

int milliseconds_until(Deadline deadline) {
  const auto left = std::chrono::ceil<std::chrono::milliseconds>(deadline - Deadline::clock::now());
  return std::max(0, static_cast<int>(left.count()));
}

std::optional<std::string> read_to_end(int source, Deadline deadline) {
  std::string text;
  std::array<char, 65'536> block{};
  pollfd readable{.fd = source, .events = POLLIN};
  while (text.size() <= max_list_file_bytes && poll(&readable, 1, milliseconds_until(deadline)) == 1) {
    const ssize_t size = read(source, block.data(), block.size());
    if (size == 0) return text;
    if (size < 0) break;
    text.append(block.data(), size);
  }
  return std::nullopt;
}

std::optional<int> wait_status_of(pid_t child, Deadline deadline) {
  int status = 0;
  while (waitpid(child, &status, WNOHANG) == 0) {
    if (milliseconds_until(deadline) == 0) return std::nullopt;
    std::this_thread::sleep_for(std::chrono::microseconds(200));
  }
  return status;
}

}  // namespace

std::optional<std::string> command_output(const std::vector<std::string>& command,
                                          std::chrono::seconds patience) {
  const Deadline deadline = Deadline::clock::now() + patience;
  std::array<int, 2> ends{};
  checked(pipe2(ends.data(), O_CLOEXEC), "make a pipe");
  const FileDescriptor ours(ends[0]);
  const auto child = spawn_with_output(command, FileDescriptor(ends[1]).get());
  if (!child) return std::nullopt;
  std::optional<std::string> text = read_to_end(ours.get(), deadline);
  if (const auto status = text ? wait_status_of(*child, deadline) : std::nullopt)
    return *status == 0 ? std::move(text) : std::nullopt;
  kill(-*child, SIGKILL);
  waitpid(*child, nullptr, 0);
  fail("`{}` has not finished within {} s", join(command, " "), patience.count());
}

}  // namespace plait
