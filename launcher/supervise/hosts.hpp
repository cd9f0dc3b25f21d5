#pragma once

#include <sys/resource.h>

#include <deque>
#include <list>

#include "launcher/control/reception.hpp"
#include "launcher/start/remote_shells.hpp"
#include "launcher/start/start_plan.hpp"
#include "launcher/start/token_file.hpp"
#include "launcher/supervise/login_retries.hpp"

namespace plait {

// Starts a daemon on each host that a job needs, keeps a link to it, and notices when it is lost.
class Hosts {
 public:
  struct Handlers {
    std::function<void(int host, Envelope&)> received;
    // Where faults are tolerated, it comes only when the host's ranks must have stopped.
    std::function<void(int host, const std::string& explanation)> lost;
  };

  Hosts(EventLoop& loop, const JobPlan& first_job, const Settings& settings, Handlers handlers);

  // The number of each of the job's hosts. Call `start` next.
  std::vector<int> enlist(const JobPlan& job);
  // Starts the daemons that are missing, and has them all start their ranks. For the first job, call it
  // before mpirun opens anything else, since local daemons are forks.
  void start(const JobPlan& job, std::span<const int> hosts);

  int size() const { return static_cast<int>(hosts_.size()); }
  const HostPlan& plan_of(int host) const { return fleet_.hosts[host]; }
  bool is_gone(int host) const { return hosts_[host].state == State::gone; }

  // A message for a host that has not called yet waits for it.
  void send(int host, const SealedMessage& message);
  void broadcast(const Message& message);
  // To every daemon, and to those that start later.
  void announce(const message::Deaths& news);

  bool all_started() const { return count_in(State::starting) == 0; }
  // Gives up the hosts that have not called, and has the others end their ranks.
  void stop();
  // Whether every daemon has gone, after its ranks.
  bool all_gone() const { return dismissed_ && count_in(State::gone) == hosts_.size() && children_.empty(); }
  // Once all ranks have ended, sends the daemons away. Until then a daemon may be needed by the ssh tree.
  void dismiss_if_finished();

 private:
  enum class State : std::uint8_t { starting, running, finished, gone };

  // The remote daemons that were started for one job.
  struct Wave {
    StartPlan plan;
    std::optional<RemoteShells> shells;
  };

  struct Host {
    State state = State::starting;
    Wave* wave = nullptr;  // null if it is forked
    std::size_t jobs_sent = 0;
    Duration silence{};
    std::vector<SealedMessage> backlog;
    std::optional<Link> link;
    Subscription awaiting_return;
    Subscription stopping_its_ranks;  // it is given up, but nobody has been told
    // While it is starting, its parent in the ssh tree and mpirun may both be logging in to it.
    const RemoteStart* pending_branch = nullptr;
    bool is_taken_over = false;
    std::string own_failure;  // of mpirun's login, while the parent's may yet succeed
  };

  std::size_t count_in(State state) const { return counts_[static_cast<int>(state)]; }
  void move_to(Host& host, State state);
  void fork_daemons(int first_host, bool is_first_job);
  void plan_wave(int first_host);
  void send_job(const JobPlan& job, std::span<const int> hosts);
  void welcome(int index, const LinkKeys& keys, FileDescriptor socket);
  void receive(int index, Envelope& envelope);
  void link_broken(int index, int error);
  void take_over(Host& host, const RemoteStart& branch);
  void take_over_stalled_branches();
  void branch_ended(const RemoteStart& branch);
  void shell_ended(const RemoteStart& start, const RemoteShells::End& end);
  void note(std::string text) const;
  void tick();
  void give_up(int index, Duration margin, const std::string& explanation);
  void lose(int index, const std::string& explanation);

  EventLoop& loop_;
  JobPlan fleet_;  // every host so far, and how the latest are started
  const Settings& settings_;
  Duration silence_limit_;
  Handlers handlers_;
  std::string directory_;
  rlimit users_limit_{};
  Children children_;
  std::deque<Host> hosts_;
  std::map<std::string, int> host_of_name_;
  std::map<std::string, int, std::less<>> host_of_label_;
  std::array<std::size_t, 4> counts_{};  // of hosts in each state
  int first_unstarted_ = 0;
  std::vector<SealedMessage> deaths_;
  std::optional<Reception> reception_;
  std::optional<TokenFile> token_file_;
  std::list<Wave> waves_;
  LoginRetries retries_{loop_, fleet_, settings_.host_timeout,
                        [this](std::string text) { note(std::move(text)); }};
  Duration since_last_call_{};
  bool must_await_shells_ = false;
  bool stopping_ = false;
  bool any_lost_ = false;
  bool dismissed_ = false;
  Subscription ticking_;
  Subscription last_call_;
};

}  // namespace plait
