#include "launcher/control/dial.hpp"

#include <cerrno>

namespace plait {

Dial::Dial(EventLoop& loop, const Credentials& credentials, std::string_view label,
           std::span<const SocketAddress> addresses, Duration timeout, Handlers handlers)
    : loop_(loop),
      credentials_(credentials),
      handlers_(std::move(handlers)),
      open_attempts_(addresses.size()),
      deadline_(loop.after(timeout, [this] { give_up(); })),
      probe_time_(loop.after(timeout / 2, [this] { send_probes(); })) {
  attempts_.reserve(addresses.size());
  for (const SocketAddress& address : addresses) {
    FileDescriptor socket = start_connect(address);
    const int error = errno;
    Attempt& attempt = attempts_.emplace_back(
        Attempt{address, HandshakeSocket(std::move(socket)), credentials.hello(label)});
    if (attempt.socket.descriptor() < 0) {
      abandon(attempt, error);
    } else {
      attempt.ready =
          loop.when_writable(attempt.socket.descriptor(), [this, &attempt] { send_hello(attempt); });
    }
  }
}

void Dial::send_hello(Attempt& attempt) {
  if (const int error = socket_error(attempt.socket.descriptor())) return abandon(attempt, error);
  attempt.socket.write(attempt.hello);
  attempt.ready =
      loop_.when_readable(attempt.socket.descriptor(), [this, &attempt] { read_greeting(attempt); });
}

void Dial::read_greeting(Attempt& attempt) {
  const auto progress = attempt.socket.read(attempt.greeting);
  if (progress == HandshakeSocket::Progress::partial) return;
  const auto keys = credentials_.daemon_keys(attempt.hello, attempt.greeting);
  if (progress == HandshakeSocket::Progress::closed || !keys) return abandon(attempt, ECONNREFUSED);

  attempt.socket.write(credentials_.confirm(attempt.hello, attempt.greeting));
  Connection connection{attempt.socket.release(), *keys, attempt.address};
  attempts_.clear();
  deadline_.reset();
  std::exchange(handlers_.connected, nullptr)(std::move(connection));
}

void Dial::abandon(Attempt& attempt, int error) {
  attempt.error = error;
  attempt.ready.reset();
  if (--open_attempts_ == 0) deadline_ = loop_.after({}, [this] { give_up(); });
}

// A full backlog drops a call just as a firewall does.
void Dial::send_probes() {
  for (Attempt& attempt : attempts_) {
    if (attempt.error == 0) attempt.probe = start_connect(attempt.address, {.is_probe = true});
  }
}

void Dial::give_up() {
  std::vector<Miss> misses;
  misses.reserve(attempts_.size());
  for (const Attempt& attempt : attempts_) {
    const bool is_busy = attempt.error == 0 && attempt.probe && is_connected(attempt.probe.get());
    misses.push_back({attempt.address, attempt.error != 0 ? attempt.error : ETIMEDOUT, is_busy});
  }
  attempts_.clear();
  std::exchange(handlers_.failed, nullptr)(misses);
}

}  // namespace plait
