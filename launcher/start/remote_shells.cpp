#include "launcher/start/remote_shells.hpp"

#include <sys/ioctl.h>

#include <algorithm>

#include "base/error.hpp"
#include "base/text.hpp"
#include "launcher/system/paths.hpp"

namespace plait {

RemoteShells::RemoteShells(EventLoop& loop, Children& children, const Secret& token, Environment environment,
                           std::string directory, std::optional<OpenSshDefaults> ssh, OnEnd on_end)
    : loop_(loop),
      children_(children),
      token_(token),
      environment_(std::move(environment)),
      directory_(std::move(directory)),
      ssh_(std::move(ssh)),
      on_end_(std::move(on_end)) {}

void RemoteShells::run(const RemoteStart& start) {
  const std::string& name = start.command.front();
  const auto path = find_program(name, environment_, directory_);
  if (!path) return on_end_(start, {name + " is not found; choose another way with --launcher or PLAIT_SSH"});

  ChildChannel input = pipe_to_child();
  write_all(input.ours.get(), token_.hex() + '\n');
  ChildChannel output = pipe_from_child();
  Shell& shell = shells_.emplace_back(
      Shell{.start = start, .input = std::move(input.theirs), .output = std::move(output.ours)});
  shell.readable = loop_.when_readable(shell.output.get(), [&shell] { shell.read_output(); });
  // Without the terminal, ssh fails at once where it would ask for a password, and Ctrl-C passes it by.
  ProcessSpec spec{.path = *path,
                   .arguments = start.command,
                   .environment = environment_,
                   .directory = directory_,
                   .streams = {shell.input.get(), output.theirs.get(), output.theirs.get()},
                   .own_session = true};
  if (ssh_) ssh_->add_to(spec);
  try {
    children_.start(spec, [this, &shell](int status) {
      shell.read_output();
      const End end = describe(shell, status);
      shell.input.reset();
      on_end_(shell.start, end);
    });
  } catch (const Error& error) {
    on_end_(start, {fmt::format("{}: {}", name, error.what())});
  }
}

RemoteShells::End RemoteShells::describe(const Shell& shell, int status) const {
  constexpr int status_of_ssh_itself = 255;
  End end{fmt::format("{} {}{}", shell.start.command.front(), describe_end(status), shell.quoted_output())};
  // ssh reads its input only once it has logged in, and no daemon runs without the token.
  int unread = 0;
  ioctl(shell.input.get(), FIONREAD, &unread);
  if (!ssh_ || shell_status(status) != status_of_ssh_itself || unread == 0) return end;
  end.login_failure = diagnose_login(shell.printed);
  if (end.login_failure != nullptr && !end.login_failure->remedy.empty())
    end.explanation += fmt::format("\n  ({})", end.login_failure->remedy);
  if (shell.printed.empty())
    end.explanation +=
        " and printed nothing; without -q and LogLevel QUIET it says why, and mpirun can tell whether to try "
        "again";
  return end;
}

std::string RemoteShells::printed_for(int host) const {
  for (auto shell = shells_.rbegin(); shell != shells_.rend(); ++shell) {
    if (!shell->printed.empty() && std::ranges::count(shell->start.hosts, host) > 0)
      return shell->quoted_output();
  }
  return "";
}

void RemoteShells::Shell::read_output() {
  constexpr std::size_t most_kept = 2000;
  const auto bytes = read_some(output.get());
  if (!bytes) {
    readable.reset();
    return output.reset();
  }
  printed += *bytes;
  printed.erase(0, printed.size() - std::min(printed.size(), most_kept));
}

std::string RemoteShells::Shell::quoted_output() const {
  std::string text;
  for (const std::string& line : split(printed, "\r\n")) text += "\n  " + line;
  return text;
}

}  // namespace plait
