#include "joining/port.hpp"

#include <poll.h>

#include "base/error.hpp"

namespace plait::joining {
namespace {

// Past this, the oldest makes room. A real client answers at once, unless it is stopped.
constexpr std::size_t most_callers = 256;

bool has_hung_up(int socket) {
  pollfd wanted{.fd = socket, .events = POLLRDHUP};
  return poll(&wanted, 1, 0) > 0;
}

}  // namespace

Port::Port(const Settings& settings) : listener_(listen_tcp(settings.tcp_ports)) {
  fill_random(name_.token);
  name_.host = host_tag();
  name_.port = local_address(listener_.get()).port;
  for (const InterfaceAddress& interface : filter_interfaces(list_interfaces(), settings.tcp_interfaces))
    name_.addresses.push_back(interface.ip);
}

// It takes one new caller at a time, so that a crowd of clients stays in the backlog.
FileDescriptor Port::next_client() {
  if (!listener_) fail(ErrorClass::port, "the port was closed");
  for (auto caller = callers_.begin(); caller != callers_.end();) {
    FileDescriptor client;
    try {
      if (!caller->advance()) {
        ++caller;
        continue;
      }
      client = std::move(caller->socket);
    } catch (const Error&) {
      client.reset();  // a stranger, or a client that has taken another address
    }
    caller = callers_.erase(caller);
    if (client && !has_hung_up(client.get())) return client;
  }
  if (FileDescriptor socket = accept_tcp(listener_.get())) {
    if (callers_.size() == most_callers) callers_.pop_front();
    callers_.emplace_back(PortHandshake::Role::port, std::move(socket), name_.key());
  } else {
    fail_if_shortage("accept a client of the port");
  }
  return {};
}

void Port::watch(Wakeups& wakeups) const {
  wakeups.watch(listener_.get(), POLLIN);
  for (const PortHandshake& caller : callers_) wakeups.watch(caller.socket.get(), POLLIN);
}

void Port::close() {
  listener_.reset();
  callers_.clear();
}

}  // namespace plait::joining
