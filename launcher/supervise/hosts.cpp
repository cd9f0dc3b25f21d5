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
Duration patience_with_shells(LauncherKind launcher, bool any_lost) {
  using namespace std::chrono_literals;
  const Scheduler* scheduler = scheduler_of(launcher);
  if (scheduler != nullptr && scheduler->manners.must_be_awaited) return 15s;
  return any_lost ? 500ms : 2000ms;
}

}  // namespace

Hosts::Hosts(EventLoop& loop, const JobPlan& job, const Settings& settings, Handlers handlers)
    : loop_(loop),
      job_(job),
      settings_(settings),
      handlers_(std::move(handlers)),
      directory_(current_directory()),
      facts_(message::Facts{facts_of(job, directory_)}),
      children_(loop),
      hosts_(job.hosts.size()),
      counts_{job.hosts.size()} {}

void Hosts::start() {
  fork_daemons();
  raise_descriptor_limit();
  if (!all_started()) start_remote_daemons();
  ticking_ = loop_.every(tick_period(settings_.host_timeout), [this] { tick(); });
}

void Hosts::fork_daemons() {
  // No daemon may hold another's link open, so the sockets stay in one place until all forks are made.
  std::map<int, std::pair<LinkKeys, FileDescriptor>> links;
  for (int index = 0; index < std::ssize(hosts_); ++index) {
    if (!starts_by_fork(job_, job_.hosts[index])) continue;
    ChildChannel channel = socket_to_child(SOCK_STREAM);
    const LinkKeys keys = LinkKeys::random();
    links[index] = {keys, std::move(channel.ours)};
    const pid_t keeper = checked(fork(), "start a daemon");
    if (keeper == 0) {
      links.clear();
      run_forked_daemon(std::move(channel.theirs), keys.of_other_end());
    }
    children_.adopt(keeper, [](int) {});
    hosts_[index].is_forked = true;
  }
  for (auto& [index, link] : links) welcome(index, link.first, std::move(link.second));
}

void Hosts::start_remote_daemons() {
  reception_.emplace(loop_, settings_.tcp_ports, hosts_.size(),
                     [this](const std::string& label, const LinkKeys& keys, FileDescriptor socket) {
                       const auto entry = plan_.host_of_label.find(label);
                       if (entry != plan_.host_of_label.end())
                         welcome(entry->second, keys, std::move(socket));
                     });
  DaemonCommand command{.addresses = own_addresses(reception_->port()),
                        .connect_timeout = settings_.connect_timeout};
  if (needs_token_file(job_)) {
    command.token_file = token_file_.emplace(reception_->token(), job_.environment, directory_).path();
  }
  plan_ = plan_start(job_, settings_, own_executable(), command);
  if (job_.environment.contains(no_ssh_tree_variable)) flatten_ssh_tree(plan_);
  std::optional<OpenSshDefaults> ssh;
  if (job_.launcher == LauncherKind::ssh) ssh.emplace(settings_.connect_timeout, false);
  shells_.emplace(
      loop_, children_, reception_->token(), plan_.environment, directory_, std::move(ssh),
      [this](const RemoteStart& start, const RemoteShells::End& end) { shell_ended(start, end); });
  for (const RemoteStart& start : plan_.direct) {
    if (!stopping_) shells_->run(start);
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
                      Link::Handlers{[this, index](Message& message) { receive(index, message); },
                                     [this, index](int error) { link_broken(index, error); }});
    host.link->send(facts_);
    host.link->send(message::Setup{job_.hosts[index], plan_.branches[index]});
    for (const RemoteStart& branch : plan_.branches[index])
      hosts_[branch.hosts.front()].pending_branch = &branch;
    for (const SealedMessage& message : std::exchange(host.backlog, {})) host.link->send(message);
    move_to(host, State::running);
    since_last_call_ = {};
  }
  if (host.state == State::gone || host.link->keys() != keys) return;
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
  for (int host = 0; host < std::ssize(hosts_); ++host) send(host, sealed);
}

void Hosts::receive(int index, Message& message) {
  Host& host = hosts_[index];
  host.silence = {};
  if (std::holds_alternative<message::Heartbeat>(message)) {
    if (!dismissed_) host.link->send(message);
  } else if (std::holds_alternative<message::Finished>(message)) {
    move_to(host, State::finished);
  } else if (const auto* ended = std::get_if<message::BranchEnded>(&message)) {
    branch_ended(ended->branch);
  } else {
    handlers_.received(index, message);
  }
}

void Hosts::link_broken(int index, int error) {
  const auto died = [this, index] {
    lose(index, fmt::format("the daemon on {} has died", job_.hosts[index].name));
  };
  if (error == 0 || dismissed_ || hosts_[index].is_forked) return died();
  // A reset has come through, so a daemon that lives can call again at once. After any other error the
  // network may be down, and the host has all of PLAIT_HOST_TIMEOUT.
  if (error == ECONNRESET) hosts_[index].awaiting_return = loop_.after(std::chrono::milliseconds(2500), died);
}

void Hosts::note(std::string text) const {
  Message note = message::Note{std::move(text)};
  handlers_.received(0, note);
}

// If both logins succeed, the daemon that calls second is turned away.
void Hosts::take_over(Host& host, const RemoteStart& branch) {
  host.is_taken_over = true;
  shells_->run(branch);
}

// A firewall between two hosts may let ssh wait for minutes.
void Hosts::take_over_stalled_branches() {
  if (!has_run_out(since_last_call_, branch_timeout(settings_.host_timeout))) return;
  bool is_noted = false;
  for (int index = 0; index < std::ssize(hosts_); ++index) {
    Host& host = hosts_[index];
    if (host.state != State::starting || host.pending_branch == nullptr || host.is_taken_over) continue;
    if (!std::exchange(is_noted, true)) {
      note(
          fmt::format("another host has not reached {} by ssh within {} s, so mpirun logs in itself; "
                      "`--mca plm_rsh_no_tree_spawn 1` saves this wait",
                      job_.hosts[index].name, to_seconds(since_last_call_)));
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
    const auto attempt = [this, &first, start] {
      if (first.state == State::starting) shells_->run(start);
    };
    if (retries_.schedule(start.hosts.front(), *end.login_failure, since_last_call_, attempt)) return;
  }
  if (first.pending_branch != nullptr) {
    first.own_failure = end.explanation;
    return;
  }
  constexpr std::size_t most_named = 8;
  std::vector<std::string> names;
  int missing = -1;
  for (const int index : start.hosts) {
    if (hosts_[index].state != State::starting) continue;
    missing = index;
    if (names.size() <= most_named)
      names.push_back(names.size() < most_named ? job_.hosts[index].name : "...");
  }
  if (missing >= 0) lose(missing, fmt::format("cannot start on {}: {}", join(names, ", "), end.explanation));
}

void Hosts::tick() {
  const Duration period = tick_period(settings_.host_timeout);
  const Duration limit = stopping_ ? 10 * period : settings_.host_timeout;
  since_last_call_ += period;
  if (!all_started()) take_over_stalled_branches();
  for (int index = 0; index < std::ssize(hosts_); ++index) {
    Host& host = hosts_[index];
    const std::string& name = job_.hosts[index].name;
    const bool is_running = host.state != State::starting && host.state != State::gone;
    if (is_running) host.silence += period;
    if (host.state == State::starting && has_run_out(since_last_call_, limit)) {
      lose(index, fmt::format("cannot start on {}: no daemon has called after {} s (PLAIT_HOST_TIMEOUT){}",
                              name, to_seconds(limit), shells_->printed_for(index)));
    } else if (is_running && has_run_out(host.silence, limit)) {
      lose(index, fmt::format("{} has been silent for {} s (PLAIT_HOST_TIMEOUT); it is down or cut off", name,
                              to_seconds(limit)));
    }
  }
}

void Hosts::lose(int index, const std::string& explanation) {
  Host& host = hosts_[index];
  const bool had_work = host.state != State::finished;
  any_lost_ |= !dismissed_;
  move_to(host, State::gone);
  host.awaiting_return.reset();
  if (host.link) host.link->detach();
  if (had_work) handlers_.lost(explanation);
}

void Hosts::stop() {
  stopping_ = true;
  any_lost_ |= !all_started();
  for (Host& host : hosts_) {
    if (host.state == State::starting) move_to(host, State::gone);
  }
  broadcast(message::Stop{});
}

void Hosts::dismiss_if_finished() {
  if (!dismissed_ && count_in(State::starting) + count_in(State::running) == 0) {
    dismissed_ = true;
    broadcast(message::Dismiss{});
    last_call_ = loop_.after(patience_with_shells(job_.launcher, any_lost_), [this] {
      for (Host& host : hosts_) move_to(host, State::gone);
      children_.signal_all(SIGKILL);
    });
  }
}

}  // namespace plait
