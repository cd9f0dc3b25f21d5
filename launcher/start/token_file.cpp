#include "launcher/start/token_file.hpp"

#include <fcntl.h>

#include "base/error.hpp"
#include "launcher/plan/command_line.hpp"
#include "launcher/system/pipes.hpp"

namespace plait {
namespace {

FileDescriptor start_janitor(const std::string& path) {
  ChildChannel pipe = pipe_to_child();
  if (checked(fork(), "start a process") != 0) return std::move(pipe.ours);
  setpgid(0, 0);
  pipe.ours.reset();
  read_some(pipe.theirs.get());
  unlink(path.c_str());
  _exit(0);
}

}  // namespace

TokenFile::TokenFile(const Secret& token, const Environment& environment, const std::string& directory) {
  const std::string home(value_of(environment, "HOME"));
  const std::string& folder = access(home.c_str(), W_OK) == 0 ? home : directory;
  path_ = fmt::format("{}/.plait-launch-{}", folder, Secret::random().hex().substr(0, 16));
  janitor_ = start_janitor(path_);
  const FileDescriptor file(open(path_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600));
  if (!file || !write_all(file.get(), token.hex())) {
    fail(
        "cannot write {}: {}; starting through PBS or LSF needs a folder that all hosts share, "
        "or use --launcher ssh",
        path_, errno_text(errno));
  }
}

Secret read_token(const std::string& path) {
  const FileDescriptor file(path.empty() ? dup(STDIN_FILENO) : open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (!file) {
    fail(
        "cannot read {}: {}; starting through PBS or LSF needs a home folder that all hosts share, or use "
        "--launcher ssh",
        path, errno_text(errno));
  }
  std::string text;
  while (text.size() < 2 * Secret::size) {
    const auto more = read_some(file.get());
    if (!more) break;
    text += *more;
  }
  const auto token = Secret::from_hex(text.substr(0, 2 * Secret::size));
  if (!token)
    fail("the launch token has not arrived; the remote shell must pass standard input on (no ssh -n)");
  return *token;
}

}  // namespace plait
