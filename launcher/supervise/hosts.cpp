#include "launcher/supervise/hosts.hpp"

#include <sys/socket.h>

#include <cerrno>
#include <csignal>

#include "base/error.hpp"
#include "base/text.hpp"
#include "launcher/control/timing.hpp"
#include "launcher/daemon/daemon.hpp"
#include "launcher/plan/schedulers/scheduler.hpp"
#include "launcher/plan/ssh_tree.hpp"
#include "launcher/system/paths.hpp"

namespace plait {
namespace {

std::vector<SocketAddress> own_addresses(std::uint16_t port) {
  std::vector<SocketAddress> addresses;
  for (const InterfaceAddress& interface : list_interfaces()) addresses.push_back({interface.ip, port});
  if (addresses.empty()) addresses.push_back({IpAddress::loopback(), port});
  return addresses;
}

void flatten_ssh_tree(StartPlan& plan) {
  for (const auto& [parent, branches] : std::exchange(plan.branches, {}))
    plan.direct.insert(plan.direct.end(), branches.begin(), branches.end());
}

// A remote shell ends with its daemon, unless its rail is cut or that daemon never came.
Duration patience_with_shells(bool must_be_awaited, bool any_lost) {
  using namespace std::chrono_literals;
  if (must_be_awaited) return 15s;
  return any_lost ? 500ms : 2000ms;
}

// The kernel kills the ranks' process groups as their daemon dies, and its keeper then kills all else.
constexpr auto margin_after_daemons_death = std::chrono::seconds(1);

}  // namespace

Hosts::Hosts(EventLoop& loop, const JobPlan& first_job, const Settings& settings, Handlers handlers)
    : loop_(loop),
      fleet_{.tolerates_faults = first_job.tolerates_faults,
             .environment = first_job.environment,
             .starter_variables = first_job.starter_variables},
      settings_(settings),
      silence_limit_(silence_limit(settings, first_job.environment, first_job.tolerates_faults)),
      handlers_(std::move(handlers)),
      directory_(current_directory()),
      children_(loop),
      ticking_(loop.every(tick_period(silence_limit_), [this] { tick(); })) {
  getrlimit(RLIMIT_NOFILE, &users_limit_);
}

std::vector<int> Hosts::enlist(const JobPlan& job) {
  std::vector<int> numbers;
  for (const HostPlan& plan : job.hosts) {
    const auto [known, is_new] = host_of_name_.emplace(plan.name, size());
    if (is_new || is_gone(known->second)) {
      known->second = size();
      fleet_.hosts.push_back(plan);
      hosts_.emplace_back();
      ++counts_[static_cast<int>(State::starting)];
    }
    numbers.push_back(known->second);
  }
  return numbers;
}

void Hosts::start(const JobPlan& job, std::span<const int> hosts) {
  const int first = std::exchange(first_unstarted_, size());
  if (first == size()) return send_job(job, hosts);
  fleet_.launcher = job.launcher;
  since_last_call_ = {};
  const auto is_starting = [](const Host& host) { return host.state == State::starting; };
  try {
    fork_daemons(first, job.number == 0);
    raise_descriptor_limit();
    if (std::any_of(hosts_.begin() + first, hosts_.end(), is_starting)) plan_wave(first);
  } catch (const Error& error) {
    send_job(job, hosts);
    for (int index = first; index < size(); ++index) {
      if (is_starting(hosts_[index])) lose(index, error.what());
    }
    return;
  }
  send_job(job, hosts);
  for (int index = first; index < size(); ++index) {
    for (const SealedMessage& news : deaths_) send(index, news);
  }
  const auto remote = std::find_if(hosts_.begin() + first, hosts_.end(), is_starting);
  if (remote == hosts_.end()) return;
  for (const RemoteStart& start : remote->wave->plan.direct) {
    if (!stopping_) remote->wave->shells->run(start);
  }
}

void Hosts::fork_daemons(int first_host, bool is_first_job) {
  // No daemon may hold another's link open, so the sockets stay in one place until all forks are made.
  std::map<int, std::pair<LinkKeys, FileDescriptor>> links;
  for (int index = first_host; index < size(); ++index) {
    if (!starts_by_fork(fleet_, fleet_.hosts[index])) continue;
    ChildChannel channel = socket_to_child(SOCK_STREAM);
    const LinkKeys keys = LinkKeys::random();
    links[index] = {keys, std::move(channel.ours)};
    const pid_t keeper = checked(fork(), "start a daemon");
    if (keeper == 0) {
      links.clear();
      if (!is_first_job) {
        close_own_descriptors(channel.theirs.get());
        setrlimit(RLIMIT_NOFILE, &users_limit_);
      }
      run_forked_daemon(std::move(channel.theirs), keys.of_other_end());
    }
    children_.adopt(keeper, [](int) {});
  }
  for (auto& [index, link] : links) welcome(index, link.first, std::move(link.second));
}

void Hosts::plan_wave(int first_host) {
  if (!reception_) {
    reception_.emplace(loop_, settings_.tcp_ports,
                       [this](const std::string& label, const LinkKeys& keys, FileDescriptor socket) {
                         const auto entry = host_of_label_.find(label);
                         if (entry != host_of_label_.end()) welcome(entry->second, keys, std::move(socket));
                       });
  }
  reception_->expect(hosts_.size());
  DaemonCommand command{.addresses = own_addresses(reception_->port()),
                        .connect_timeout = settings_.connect_timeout};
  if (needs_token_file(fleet_)) {
    if (!token_file_) token_file_.emplace(reception_->token(), fleet_.environment, directory_);
    command.token_file = token_file_->path();
  }
  Wave& wave = waves_.emplace_back(plan_start(fleet_, settings_, own_executable(), command, first_host));
  if (fleet_.environment.contains(no_ssh_tree_variable)) flatten_ssh_tree(wave.plan);
  for (const auto& [label, index] : wave.plan.host_of_label) {
    host_of_label_[label] = index;
    hosts_[index].wave = &wave;
  }
  std::optional<OpenSshDefaults> ssh;
  if (fleet_.launcher == LauncherKind::ssh) ssh.emplace(settings_.connect_timeout, false);
  wave.shells.emplace(
      loop_, children_, reception_->token(), wave.plan.environment, directory_, std::move(ssh),
      [this](const RemoteStart& start, const RemoteShells::End& end) { shell_ended(start, end); });
  const Scheduler* scheduler = scheduler_of(fleet_.launcher);
  must_await_shells_ |= scheduler != nullptr && scheduler->manners.must_be_awaited;
}

void Hosts::send_job(const JobPlan& job, std::span<const int> hosts) {
  const SealedMessage facts(message::Facts{facts_of(job, directory_)}, job.number);
  for (std::size_t part = 0; part < hosts.size(); ++part) {
    const int index = hosts[part];
    Host& host = hosts_[index];
    message::Setup setup{job.hosts[part]};
    if (host.jobs_sent++ == 0 && host.wave != nullptr) setup.branches = host.wave->plan.branches[index];
    if (host.state == State::finished) move_to(host, State::running);
    send(index, facts);
    send(index, SealedMessage(setup, job.number));
  }
}

void Hosts::move_to(Host& host, State state) {
  --counts_[static_cast<int>(std::exchange(host.state, state))];
  ++counts_[static_cast<int>(state)];
  if (all_started()) token_file_.reset();
}

void Hosts::welcome(int index, const LinkKeys& keys, FileDescriptor socket) {
  Host& host = hosts_[index];
  if (host.state == State::starting) {
    host.link.emplace(loop_, keys,
                      Link::Handlers{[this, index](Envelope& envelope) { receive(index, envelope); },
                                     [this, index](int error) { link_broken(index, error); }});
    if (host.wave != nullptr) {
      for (const RemoteStart& branch : host.wave->plan.branches[index])
        hosts_[branch.hosts.front()].pending_branch = &branch;
    }
    for (const SealedMessage& message : std::exchange(host.backlog, {})) host.link->send(message);
    move_to(host, State::running);
    since_last_call_ = {};
  }
  if (host.state == State::gone || host.stopping_its_ranks || host.link->keys() != keys) return;
  host.silence = {};
  host.awaiting_return.reset();
  host.link->attach(std::move(socket));
}

void Hosts::send(int host, const SealedMessage& message) {
  if (hosts_[host].state == State::starting) {
    hosts_[host].backlog.push_back(message);
  } else if (hosts_[host].state != State::gone) {
    hosts_[host].link->send(message);
  }
}

void Hosts::broadcast(const Message& message) {
  const SealedMessage sealed(message);
  for (int host = 0; host < size(); ++host) send(host, sealed);
}

void Hosts::announce(const message::Deaths& news) {
  const SealedMessage& sealed = deaths_.emplace_back(news);
  for (int host = 0; host < size(); ++host) send(host, sealed);
}

void Hosts::receive(int index, Envelope& envelope) {
  const Message& message = envelope.message;
  Host& host = hosts_[index];
  host.silence = {};
  if (std::holds_alternative<message::Heartbeat>(message)) {
    if (!dismissed_) host.link->send(message);
  } else if (const auto* finished = std::get_if<message::Finished>(&message)) {
    if (finished->jobs_seen == host.jobs_sent) move_to(host, State::finished);
  } else if (const auto* ended = std::get_if<message::BranchEnded>(&message)) {
    branch_ended(ended->branch);
  } else {
    handlers_.received(index, envelope);
  }
}

void Hosts::link_broken(int index, int error) {
  const auto died = [this, index] {
    give_up(index, margin_after_daemons_death, fmt::format("the daemon on {} has died", plan_of(index).name));
  };
  if (error == 0 || dismissed_ || hosts_[index].wave == nullptr) return died();
  // A reset has come through, so a daemon that lives can call again at once. After any other error the
  // network may be down, and the host has all of PLAIT_HOST_TIMEOUT. A reset may also be a firewall's, so
  // it does not prove that the ranks have stopped.
  if (error == ECONNRESET && !fleet_.tolerates_faults)
    hosts_[index].awaiting_return = loop_.after(std::chrono::milliseconds(2500), died);
}

void Hosts::note(std::string text) const {
  Envelope note{message::Note{std::move(text)}};
  handlers_.received(0, note);
}

// If both logins succeed, the daemon that calls second is turned away.
void Hosts::take_over(Host& host, const RemoteStart& branch) {
  host.is_taken_over = true;
  host.wave->shells->run(branch);
}

// A firewall between two hosts may let ssh wait for minutes.
void Hosts::take_over_stalled_branches() {
  if (!has_run_out(since_last_call_, branch_timeout(settings_.host_timeout))) return;
  bool is_noted = false;
  for (int index = 0; index < size(); ++index) {
    Host& host = hosts_[index];
    if (host.state != State::starting || host.pending_branch == nullptr || host.is_taken_over) continue;
    if (!std::exchange(is_noted, true)) {
      note(
          fmt::format("another host has not reached {} by ssh within {} s, so mpirun logs in itself; "
                      "`--mca plm_rsh_no_tree_spawn 1` saves this wait",
                      plan_of(index).name, to_seconds(since_last_call_)));
    }
    take_over(host, *host.pending_branch);
  }
}

// Hosts may lack the keys to reach each other. If mpirun cannot reach this one either, it will say why.
void Hosts::branch_ended(const RemoteStart& branch) {
  Host& host = hosts_[branch.hosts.front()];
  host.pending_branch = nullptr;
  if (host.state != State::starting) return;
  if (!host.is_taken_over) return take_over(host, branch);
  if (!host.own_failure.empty()) shell_ended(branch, {host.own_failure});
}

void Hosts::shell_ended(const RemoteStart& start, const RemoteShells::End& end) {
  Host& first = hosts_[start.hosts.front()];
  if (first.state == State::starting && end.login_failure != nullptr) {
    const auto attempt = [&first, start] {
      if (first.state == State::starting) first.wave->shells->run(start);
    };
    if (retries_.schedule(start.hosts.front(), *end.login_failure, since_last_call_, attempt)) return;
  }
  if (first.pending_branch != nullptr) {
    first.own_failure = end.explanation;
    return;
  }
  constexpr std::size_t most_named = 8;
  std::vector<std::string> names;
  std::vector<int> missing;
  for (const int index : start.hosts) {
    if (hosts_[index].state != State::starting) continue;
    missing.push_back(index);
    if (names.size() <= most_named) names.push_back(names.size() < most_named ? plan_of(index).name : "...");
  }
  for (const int index : missing)
    lose(index, fmt::format("cannot start on {}: {}", join(names, ", "), end.explanation));
}

void Hosts::tick() {
  const Duration period = tick_period(silence_limit_);
  const Duration start_limit = settings_.host_timeout;
  const Duration limit = stopping_ ? 10 * period : silence_limit_;
  since_last_call_ += period;
  if (!all_started()) take_over_stalled_branches();
  for (int index = 0; index < size(); ++index) {
    Host& host = hosts_[index];
    const std::string& name = plan_of(index).name;
    const bool is_running = host.state != State::starting && host.state != State::gone;
    if (is_running) host.silence += period;
    if (host.state == State::starting && has_run_out(since_last_call_, start_limit)) {
      lose(index, fmt::format("cannot start on {}: no daemon has called after {} s (PLAIT_HOST_TIMEOUT){}",
                              name, to_seconds(start_limit), host.wave->shells->printed_for(index)));
    } else if (is_running && has_run_out(host.silence, limit)) {
      give_up(index, margin_after_silence(limit),
              fmt::format("{} has been silent for {} s (PLAIT_HOST_TIMEOUT); it is down or cut off", name,
                          to_seconds(limit)));
    }
  }
}

// Ranks that go on must not hear of a death while the dead may still write.
void Hosts::give_up(int index, Duration margin, const std::string& explanation) {
  Host& host = hosts_[index];
  if (!fleet_.tolerates_faults || stopping_ || host.state != State::running || plan_of(index).is_local)
    return lose(index, explanation);
  if (host.stopping_its_ranks) return;
  host.link->detach();
  host.stopping_its_ranks = loop_.after(margin, [this, index, explanation] { lose(index, explanation); });
}

void Hosts::lose(int index, const std::string& explanation) {
  Host& host = hosts_[index];
  if (host.state == State::gone) return;
  any_lost_ |= !dismissed_;
  move_to(host, State::gone);
  host.backlog.clear();
  host.awaiting_return.reset();
  if (host.link) host.link->detach();
  if (!dismissed_) handlers_.lost(index, explanation);
}

void Hosts::stop() {
  stopping_ = true;
  for (Host& host : hosts_) {
    if (host.state != State::starting && !host.stopping_its_ranks) continue;
    any_lost_ = true;
    move_to(host, State::gone);
  }
  broadcast(message::Stop{});
}

void Hosts::dismiss_if_finished() {
  if (!dismissed_ && count_in(State::starting) + count_in(State::running) == 0) {
    dismissed_ = true;
    broadcast(message::Dismiss{});
    last_call_ = loop_.after(patience_with_shells(must_await_shells_, any_lost_), [this] {
      for (Host& host : hosts_) move_to(host, State::gone);
      children_.signal_all(SIGKILL);
    });
  }
}

}  // namespace plait
