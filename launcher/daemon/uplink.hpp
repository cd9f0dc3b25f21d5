#pragma once

#include "base/backoff.hpp"
#include "launcher/control/dial.hpp"
#include "launcher/start/daemon_command.hpp"

namespace plait {

// A daemon's link to mpirun. Over the network it finds a working address, and another when that one fails.
class Uplink {
 public:
  struct Handlers {
    std::function<void(Envelope&)> received;
    std::function<void()> lost;  // for good
  };

  Uplink(EventLoop& loop, Handlers handlers) : loop_(loop), handlers_(std::move(handlers)) {}

  void attach(FileDescriptor socket, const LinkKeys& keys);
  // The loop throws if no address answers. A busy mpirun is given much longer.
  void call(DaemonCommand command, const Secret& token);

  const Secret& token() const { return credentials_->token(); }
  void send(const Message& message, int job = 0) { link_->send(message, job); }
  // With `needs_answers`, an mpirun on another host is also lost if it takes the heartbeats and is silent.
  void start_heartbeat(Duration host_timeout, bool needs_answers);
  // A stopped mpirun reads nothing, which is no reason to give it up.
  void expect_silence(bool expected);

 private:
  void dial_first(int calls);
  void dial(Duration timeout, std::function<void(const std::vector<Dial::Miss>&)> failed);
  void take(Connection connection);
  void receive(Envelope& envelope);
  void redial();
  void limit_unanswered_time() const;
  void tick();

  EventLoop& loop_;
  Handlers handlers_;
  std::optional<Link> link_;
  DaemonCommand command_;
  std::optional<Credentials> credentials_;  // only over the network
  std::optional<Dial> dial_;
  SocketAddress address_;  // the last that worked
  int socket_ = -1;        // the link's; negative while it has none
  Duration host_timeout_{};
  Duration cut_off_for_{};
  std::int64_t ticks_ = 0;
  std::int64_t answered_tick_ = 0;
  bool needs_answers_ = false;
  bool silence_expected_ = false;
  Backoff redials_{std::chrono::milliseconds(50), std::chrono::seconds(1)};
  Subscription next_redial_;
  Subscription heartbeat_;
};

}  // namespace plait
