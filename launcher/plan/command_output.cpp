#include "launcher/plan/command_output.hpp"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/wait.h>

#include <array>
#include <csignal>

#include "base/error.hpp"
#include "base/file_descriptor.hpp"
#include "launcher/plan/limits.hpp"

namespace plait {
namespace {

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
  pid_t child = 0;
  const int error = posix_spawnp(&child, words.front(), &streams, nullptr, words.data(), environ);
  posix_spawn_file_actions_destroy(&streams);
  return error == 0 ? std::optional(child) : std::nullopt;
}

std::optional<std::string> read_to_end(int source) {
  constexpr int patience_ms = 30'000;
  std::string text;
  std::array<char, 65'536> block{};
  pollfd readable{.fd = source, .events = POLLIN};
  while (text.size() <= max_list_file_bytes && poll(&readable, 1, patience_ms) == 1) {
    const ssize_t size = read(source, block.data(), block.size());
    if (size == 0) return text;
    if (size < 0) break;
    text.append(block.data(), size);
  }
  return std::nullopt;
}

}  // namespace

std::optional<std::string> command_output(const std::vector<std::string>& command) {
  std::array<int, 2> ends{};
  checked(pipe2(ends.data(), O_CLOEXEC), "make a pipe");
  const FileDescriptor ours(ends[0]);
  const auto child = spawn_with_output(command, FileDescriptor(ends[1]).get());
  if (!child) return std::nullopt;
  std::optional<std::string> text = read_to_end(ours.get());
  if (!text) kill(*child, SIGKILL);
  int status = 0;
  if (waitpid(*child, &status, 0) != *child || status != 0) return std::nullopt;
  return text;
}

}  // namespace plait
