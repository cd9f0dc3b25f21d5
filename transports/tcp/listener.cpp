#include "transports/tcp/listener.hpp"

#include <algorithm>
#include <cerrno>

#include "base/error.hpp"
#include "base/port_probe.hpp"

namespace plait::tcp {
namespace {

constexpr std::chrono::seconds handshake_timeout{60};
// Peers that push each other out at once would never finish a handshake.
constexpr std::chrono::seconds least_age_to_yield_descriptor{2};
constexpr int accepts_per_poll = 16;

// Enough for every peer to dial several rails at once.
std::size_t most_callers(const Context& context) {
  return 128 + 4 * static_cast<std::size_t>(context.host.size()) * context.settings.tcp_streams;
}

}  // namespace

Listener::Listener(Context& context, FileDescriptor socket) : context_(context) {
  // Without a listener of its own, such a device would answer through the first one on its subnet.
  for (const InterfaceAddress& address : context.local_host.endpoint.addresses) {
    if (!context.local_host.shares_subnet(address)) continue;
    if (FileDescriptor pinned = listen_on_device(socket.get(), address)) {
      listen_on(std::move(pinned));
    } else {
      fail_if_shortage("listen on a device");
    }
  }
  listen_on(std::move(socket));
}

void Listener::listen_on(FileDescriptor socket) {
  probe_listeners_.push_back(answer_probes_for(socket.get()));
  const auto on_caller = [this, descriptor = socket.get()] { accept_from(descriptor); };
  Watched& watched = sockets_.emplace_back(context_.poller, on_caller);
  watched.open(std::move(socket), EPOLLIN);
}

void Listener::accept_from(int socket) {
  for (int i = 0; i < accepts_per_poll; ++i) {
    FileDescriptor connection = accept_tcp(socket);
    if (!connection) {
      // Linux looks for a free descriptor first, so only the first try is sure to have a caller waiting.
      if (i == 0 && is_shortage(errno) && !drop_oldest_stranger(least_age_to_yield_descriptor)) pause();
      return;
    }
    if (callers_.size() >= most_callers(context_)) drop_oldest_stranger();
    const auto caller = callers_.insert(callers_.end(), {.since = Clock::now()});
    caller->handshake =
        std::make_unique<Handshake>(context_, std::move(connection),
                                    [this, caller](const Handshake::Ending&) { callers_.erase(caller); });
    context_.alarm.ring_by(caller->since + handshake_timeout);
  }
}

void Listener::pause() {
  context_.errors.add_errno("accept a TCP connection");
  for (Watched& socket : sockets_) socket.watch_for(0);
  paused_until_ = context_.errors.retry_time();
  context_.alarm.ring_by(*paused_until_);
}

bool Listener::drop_oldest_stranger(Duration least_age) {
  const auto oldest =
      std::ranges::find_if(callers_, [](const Caller& caller) { return !caller.handshake->is_proved(); });
  if (oldest == callers_.end() || Clock::now() - oldest->since < least_age) return false;
  callers_.erase(oldest);
  return true;
}

void Listener::tick(Instant now) {
  if (paused_until_ && now < *paused_until_) {
    context_.alarm.ring_by(*paused_until_);
  } else if (std::exchange(paused_until_, std::nullopt)) {
    for (Watched& socket : sockets_) socket.watch_for(EPOLLIN);
  }
  callers_.remove_if([&](const Caller& caller) {
    if (caller.handshake->is_proved()) return false;
    const Instant limit = caller.since + handshake_timeout;
    if (now < limit) context_.alarm.ring_by(limit);
    return now >= limit;
  });
}

}  // namespace plait::tcp
