#pragma once

#include <list>

#include "base/secret.hpp"
#include "launcher/control/messages.hpp"
#include "launcher/start/login_failure.hpp"
#include "launcher/start/openssh.hpp"
#include "launcher/system/children.hpp"

namespace plait {

// Runs ssh, srun or PBS's remote shell, with the launch token on standard input. What they print, login
// banners for the most part, is kept only to explain a failure.
class RemoteShells {
 public:
  struct End {
    std::string explanation;
    const LoginFailure* login_failure = nullptr;  // set only if ssh has certainly started no daemon
  };
  // Also called for a command that cannot be run. Once a daemon has called mpirun, its shell matters no more.
  using OnEnd = std::function<void(const RemoteStart& start, const End& end)>;

  // `ssh` is empty if a scheduler's command starts the daemons.
  RemoteShells(EventLoop& loop, Children& children, const Secret& token, Environment environment,
               std::string directory, std::optional<OpenSshDefaults> ssh, OnEnd on_end);

  void run(const RemoteStart& start);
  // The last lines that a shell for `host` has printed, each indented on a new line.
  std::string printed_for(int host) const;

 private:
  struct Shell {
    RemoteStart start;
    std::string printed;
    FileDescriptor input;  // the shell's end, to see whether it has taken the token
    FileDescriptor output;
    Subscription readable;

    void read_output();
    std::string quoted_output() const;
  };

  End describe(const Shell& shell, int status) const;

  EventLoop& loop_;
  Children& children_;
  Secret token_;
  Environment environment_;
  std::string directory_;
  std::optional<OpenSshDefaults> ssh_;
  OnEnd on_end_;
  std::list<Shell> shells_;
};

}  // namespace plait
