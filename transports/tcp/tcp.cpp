#include "transports/tcp/tcp.hpp"

#include <poll.h>
#include <sys/resource.h>

#include <algorithm>
#include <ctime>
#include <map>

#include "base/congestion_control.hpp"
#include "base/error.hpp"
#include "transports/tcp/busy_rails.hpp"
#include "transports/tcp/listener.hpp"
#include "transports/tcp/peer.hpp"

namespace plait::tcp {
namespace {

using std::chrono::microseconds;

constexpr std::chrono::seconds time_between_trims{2};

// Paces the looks at the listener while there is no peer, at a few nanoseconds a poll.
class IdlePace {
 public:
  bool is_due() {
    if (--polls_left_ <= 0) return true;
    if (polls_left_ % polls_per_clock_reading != 0) return false;
    timespec coarse{};  // moves every few milliseconds, which serves a caller that polls rarely
    clock_gettime(CLOCK_MONOTONIC_COARSE, &coarse);
    return std::exchange(last_tick_, coarse.tv_nsec) != coarse.tv_nsec;
  }

  void looked(bool found) { polls_left_ = gap_ = found ? 1 : std::min(2 * gap_, longest_gap); }
  void hurry() { polls_left_ = 0; }

 private:
  static constexpr int longest_gap = 4096;
  static constexpr int polls_per_clock_reading = 4;

  long last_tick_ = 0;
  int gap_ = 1;
  int polls_left_ = 0;
};

LocalHost describe_local_host(int listener, const Settings& settings) {
  std::vector<InterfaceAddress> all = list_interfaces();
  return {Endpoint(local_address(listener).port, filter_interfaces(all, settings.tcp_interfaces)), all};
}

class TcpTransport final : public Transport, ConnectionOwner {
 public:
  TcpTransport(TransportHost& host, const Settings& settings, const Limits& limits, FileDescriptor listener)
      : context_{host,
                 *this,
                 settings,
                 limits,
                 describe_local_host(listener.get(), settings),
                 congestion_control_of(listener.get())},
        listener_(std::in_place, context_, std::move(listener)) {
    context_.errors.rethrow();
    renew_budget(Clock::now());
  }

  std::string address() const override {
    Endpoint endpoint = context_.local_host.endpoint;
    endpoint.path_table = context_.liveness.locator();
    return endpoint.text();
  }

  bool may_reach(int peer) const override {
    return peer != context_.host.rank() && !context_.host.address_of(peer).empty();
  }

  void connect(int peer) override {
    if (!context_.shutting_down) context_.errors.attempt([&] { peer_of(peer).search(); });
  }

  bool poll() override {
    bool moved = false;
    if (!context_.errors.is_broken())
      context_.errors.attempt([&] { moved = peers_.empty() ? poll_idly() : poll_peers(); });
    if (!context_.errors.empty()) [[unlikely]]
      report_error();
    return moved;
  }

  bool arm(Wakeups& wakeups) override {
    wakeups.watch(context_.poller.descriptor(), POLLIN);
    busy_rails_.prepare_for_sleep();
    hurry();
    if (!context_.poller.watches_all()) wakeups.wake_after(DeferredErrors::pause);
    return context_.holding.empty() && !context_.descriptors.has_work() && context_.errors.empty();
  }

  void disarm() override {
    ++context_.sleeps;
    busy_rails_.wake_up();
    hurry();
  }

  bool awaits_answer(int rank) const override {
    const auto peer = peers_.find(rank);
    return peer != peers_.end() && peer->second.is_delayed();
  }

  bool shut_down() override {
    if (!std::exchange(context_.shutting_down, true)) {
      listener_.reset();
      for (auto& [rank, peer] : peers_) peer.shut_down();
      if (context_.settings.verbose >= 2) print_thread_tallies();
    }
    return context_.open_rails == 0;
  }

 private:
  Verdict judge(const CallDetails& call) override { return peer_of(call.peer).judge(call); }
  void adopt(const CallDetails& call, FileDescriptor socket) override {
    peer_of(call.peer).adopt(call, std::move(socket));
  }
  bool is_draining(const CallDetails& call) override { return peer_of(call.peer).is_draining(call); }

  Peer& peer_of(int rank) {
    if (peers_.empty()) survey_host();
    return peers_.try_emplace(rank, context_, rank).first->second;
  }

  // A job that never talks over TCP does not pay for this.
  void survey_host() {
    const TransportHost& host = context_.host;
    std::optional<Endpoint> first;
    int count = 0;
    for (int rank = 0; rank < host.size(); ++rank) {
      if (!host.is_local(rank)) continue;
      ++count;
      if (!first) first = Endpoint::parse(host.address_of(rank));
    }
    if (first) context_.liveness.join(first->path_table);
    context_.liveness.expect_paths((host.size() / std::max(count, 1) - 1) *
                                   context_.local_host.endpoint.devices());
  }

  // The program may change its limit at any time.
  void renew_budget(Instant now) {
    rlimit limit{};
    getrlimit(RLIMIT_NOFILE, &limit);
    const int share = DescriptorBudget::share_of(limit.rlim_cur);
    context_.descriptors.set_share(context_.limits.descriptors.value_or(share), now);
  }

  // A broken transport is never polled again, so no peer must be left to wait for its answer.
  void report_error() {
    if (context_.errors.is_broken()) {
      context_.shutting_down = true;
      listener_.reset();
      for (auto& [rank, peer] : peers_) peer.abandon();
    }
    context_.errors.rethrow();
  }

  bool poll_idly() {
    if (!idle_pace_.is_due()) return false;
    const bool moved = sweep();
    idle_pace_.looked(moved);
    return flush_held() || moved;
  }

  bool poll_peers() {
    bool moved = flush_held();
    const Instant now = Clock::now();
    const bool received = busy_rails_.receive(now);
    moved |= received;
    // The quieter the network, the rarer the looks, so that idle connections do not slow shared memory.
    const Duration pause =
        received ? microseconds(50)
                 : std::clamp<Duration>((now - last_moved_) / 16, microseconds(1), microseconds(20));
    if (now - last_sweep_ >= pause) {
      last_sweep_ = now;
      moved |= sweep();
      if (TcpRail* rail = std::exchange(context_.last_heard, nullptr)) busy_rails_.add(*rail, now);
    }
    if (moved) last_moved_ = now;
    return flush_held() || moved;
  }

  bool sweep() {
    const int ready = context_.poller.dispatch();
    if (!context_.alarm.take_wake_up()) return ready > 0;
    const int rails_before = context_.open_rails;
    tick(Clock::now());
    return ready > 1 || context_.open_rails != rails_before;
  }

  void tick(Instant now) {
    if (!context_.alarm.take_due(now) && !context_.liveness.has_doubts()) return context_.liveness.tick(now);
    for (auto& [rank, peer] : peers_) peer.examine(now);
    context_.liveness.tick(now);
    renew_budget(now);
    if (listener_) listener_->tick(now);
    for (auto& [rank, peer] : peers_) peer.tick(now);
    trim_pools(now);
  }

  // Traffic brings a tick soon after it.
  void trim_pools(Instant now) {
    if (now >= next_trim_) {
      next_trim_ = now + time_between_trims;
      const bool has_more = context_.pools.receiving.trim();
      if (!context_.pools.sending.trim() && !has_more) return;
    }
    context_.alarm.ring_by(next_trim_);
  }

  bool flush_held() {
    ++context_.polls;
    if (context_.descriptors.has_work()) [[unlikely]]
      context_.descriptors.work();
    if (context_.holding.empty()) return false;
    for (TcpRail* rail : context_.holding) rail->end_holding();
    context_.holding.clear();
    return true;
  }

  void hurry() {
    idle_pace_.hurry();
    last_sweep_ = {};
  }

  void print_thread_tallies() const {
    for (const std::string& line : context_.bulk_threads.report()) {
      write_all(STDERR_FILENO, fmt::format("plait: rank {}: {}\n", context_.host.rank(), line));
    }
  }

  Context context_;
  std::optional<Listener> listener_;
  std::map<int, Peer> peers_;
  IdlePace idle_pace_;
  BusyRails busy_rails_;
  Instant last_sweep_;
  Instant last_moved_;
  Instant next_trim_;
};

// Another launcher's range may have been meant for that launcher alone, and so be too narrow for the ranks.
FileDescriptor listen_in_range(TransportHost& host, PortRange ports) {
  const std::string_view origin = host.setting(ports_origin_variable);
  try {
    return listen_tcp(ports);
  } catch (const Shortage&) {
    throw;
  } catch (const Error&) {
    if (origin.empty()) throw;
    host.warn(fmt::format(
        "no TCP port from {} to {} is free, so one outside {} is used; each rank on a host needs one",
        ports.first, ports.last, origin));
    return listen_tcp({});
  }
}

}  // namespace

std::unique_ptr<Transport> make_transport(TransportHost& host, const Settings& settings,
                                          const Limits& limits) {
  return std::make_unique<TcpTransport>(host, settings, limits, listen_in_range(host, settings.tcp_ports));
}

}  // namespace plait::tcp

namespace plait {

std::unique_ptr<Transport> make_tcp_transport(TransportHost& host, const Settings& settings) {
  return tcp::make_transport(host, settings, {});
}

}  // namespace plait
