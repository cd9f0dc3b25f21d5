#include "transports/tcp/listener.hpp"

#include <algorithm>
#include <cerrno>

#include "base/congestion_control.hpp"
#include "base/error.hpp"
#include "base/port_probe.hpp"

namespace plait::tcp {
namespace {

constexpr std::chrono::seconds handshake_timeout{60};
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
  avoid_pacing(socket.get());
  probe_listeners_.push_back(answer_probes_for(socket.get()));
  const auto on_caller = [this, descriptor = socket.get()] { accept_from(descriptor); };
  Watched& watched = sockets_.emplace_back(context_.poller, on_caller);
  watched.open(std::move(socket), EPOLLIN);
}

// Only the first try is sure to have a caller waiting.
void Listener::accept_from(int socket) {
  if (!context_.descriptors.may_accept()) return await_descriptor(socket);
  if (!accept_one(socket)) return meet_shortage(socket);
  for (int i = 1; i < accepts_per_poll && context_.descriptors.may_accept() && accept_one(socket);) ++i;
}

bool Listener::accept_one(int socket) {
  FileDescriptor connection = accept_tcp(socket);
  if (!connection) return false;
  if (callers_.size() >= most_callers(context_)) drop_oldest_stranger();
  const auto caller = callers_.insert(callers_.end(), {.since = Clock::now()});
  caller->handshake = std::make_unique<Handshake>(
      context_, std::move(connection), [this, caller](const Handshake::Ending&) { callers_.erase(caller); });
  context_.alarm.ring_by(caller->since + least_age_to_yield_descriptor);
  return true;
}

void Listener::meet_shortage(int socket) {
  if (!is_shortage(errno) || drop_oldest_stranger(least_age_to_yield_descriptor)) return;
  if (!context_.descriptors.can_shrink()) return pause();
  context_.descriptors.shrink(Clock::now());
  await_descriptor(socket);
}

void Listener::await_descriptor(int socket) {
  called_socket_ = socket;
  watch_sockets(0);
  context_.descriptors.wait_to_accept(*this);
}

void Listener::proceed() {
  watch_sockets(EPOLLIN);
  if (!accept_one(called_socket_)) meet_shortage(called_socket_);
}

void Listener::pause() {
  context_.errors.add_errno("accept a TCP connection");
  watch_sockets(0);
  paused_until_ = context_.errors.retry_time();
  context_.alarm.ring_by(*paused_until_);
}

void Listener::watch_sockets(std::uint32_t events) {
  for (Watched& socket : sockets_) socket.watch_for(events);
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
    watch_sockets(EPOLLIN);
  }
  const Duration patience =
      context_.descriptors.has_waiters() ? least_age_to_yield_descriptor : handshake_timeout;
  callers_.remove_if([&](const Caller& caller) {
    if (caller.handshake->is_proved()) return false;
    const Instant limit = caller.since + patience;
    if (now < limit) context_.alarm.ring_by(std::min(limit, now + least_age_to_yield_descriptor));
    return now >= limit;
  });
}

}  // namespace plait::tcp
