#pragma once

#include <deque>

#include "launcher/control/reception.hpp"
#include "launcher/start/remote_shells.hpp"
#include "launcher/start/start_plan.hpp"
#include "launcher/start/token_file.hpp"
#include "launcher/supervise/login_retries.hpp"

namespace plait {

// Starts the job's daemons, keeps a link to each, and notices when one is lost.
class Hosts {
 public:
  struct Handlers {
    std::function<void(int host, Message&)> received;
    std::function<void(const std::string& explanation)> lost;
  };

  Hosts(EventLoop& loop, const JobPlan& job, const Settings& settings, Handlers handlers);

  // Call it before mpirun opens anything else, since local daemons are forks.
  void start();

  // A message for a host that has not called yet waits for it.
  void send(int host, const SealedMessage& message);
  void broadcast(const Message& message);

  bool all_started() const { return count_in(State::starting) == 0; }
  // Gives up the hosts that have not called, and has the others end their ranks.
  void stop();
  // Whether every daemon has gone, after its ranks.
  bool all_gone() const { return dismissed_ && count_in(State::gone) == hosts_.size() && children_.empty(); }
  // Once all ranks have ended, sends the daemons away. Until then a daemon may be needed by the ssh tree.
  void dismiss_if_finished();

 private:
  enum class State : std::uint8_t { starting, running, finished, gone };

  struct Host {
    State state = State::starting;
    bool is_forked = false;
    Duration silence{};
    std::vector<SealedMessage> backlog;
    std::optional<Link> link;
    Subscription awaiting_return;
    // While it is starting, its parent in the ssh tree and mpirun may both be logging in to it.
    const RemoteStart* pending_branch = nullptr;
    bool is_taken_over = false;
    std::string own_failure;  // of mpirun's login, while the parent's may yet succeed
  };

  std::size_t count_in(State state) const { return counts_[static_cast<int>(state)]; }
  void move_to(Host& host, State state);
  void fork_daemons();
  void start_remote_daemons();
  void welcome(int index, const LinkKeys& keys, FileDescriptor socket);
  void receive(int index, Message& message);
  void link_broken(int index, int error);
  void take_over(Host& host, const RemoteStart& branch);
  void take_over_stalled_branches();
  void branch_ended(const RemoteStart& branch);
  void shell_ended(const RemoteStart& start, const RemoteShells::End& end);
  void note(std::string text) const;
  void tick();
  void lose(int index, const std::string& explanation);

  EventLoop& loop_;
  const JobPlan& job_;
  const Settings& settings_;
  Handlers handlers_;
  std::string directory_;
  SealedMessage facts_;
  Children children_;
  std::deque<Host> hosts_;
  std::array<std::size_t, 4> counts_{};  // of hosts in each state
  StartPlan plan_;
  std::optional<Reception> reception_;
  std::optional<TokenFile> token_file_;
  std::optional<RemoteShells> shells_;
  LoginRetries retries_{loop_, job_, settings_.host_timeout,
                        [this](std::string text) { note(std::move(text)); }};
  Duration since_last_call_{};
  bool stopping_ = false;
  bool any_lost_ = false;
  bool dismissed_ = false;
  Subscription ticking_;
  Subscription last_call_;
};

}  // namespace plait
