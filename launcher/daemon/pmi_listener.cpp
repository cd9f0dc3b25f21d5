#include "launcher/daemon/pmi_listener.hpp"

#include <poll.h>
#include <sys/socket.h>

#include "base/error.hpp"
#include "base/secret.hpp"
#include "base/service_wire.hpp"
#include "launcher/system/pipes.hpp"

namespace plait {

PmiListener::PmiListener(EventLoop& loop, OnCall on_call)
    : loop_(loop),
      on_call_(std::move(on_call)),
      name_(std::string(pmi_socket_prefix) + Secret::random().hex().substr(0, 16)),
      socket_(listen_for_service(name_)) {
  calling_ = loop.when_readable(socket_.get(), [this] { accept_caller(); });
}

void PmiListener::drain() {
  // Not accept(), which fails for want of a descriptor even if nobody calls.
  for (pollfd waiting{.fd = socket_.get(), .events = POLLIN}; poll(&waiting, 1, 0) > 0;) accept_caller();
  for (auto caller = callers_.begin(); caller != callers_.end();) read_call(caller++);
}

void PmiListener::accept_caller() {
  FileDescriptor socket(accept4(socket_.get(), nullptr, nullptr, SOCK_CLOEXEC | SOCK_NONBLOCK));
  if (!socket) fail_if_shortage("accept a rank's connection");
  if (!own_users_process(socket.get())) return;
  const auto caller = callers_.insert(callers_.end(), {std::move(socket)});
  caller->readable = loop_.when_readable(caller->socket.get(), [this, caller] { read_call(caller); });
}

// A Unix socket delivers a short write in one piece.
void PmiListener::read_call(std::list<Caller>::iterator caller) {
  const std::optional<std::string> bytes = read_some(caller->socket.get());
  if (bytes == "") return;
  caller->readable.reset();
  if (const std::size_t end = bytes ? bytes->find('\n') : std::string::npos; end != std::string::npos)
    on_call_(PmiMessage(bytes->substr(0, end)), bytes->substr(end + 1), std::move(caller->socket));
  callers_.erase(caller);
}

}  // namespace plait
