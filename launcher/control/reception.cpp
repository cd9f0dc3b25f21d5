#include "launcher/control/reception.hpp"

#include <netinet/in.h>
#include <netinet/tcp.h>

#include <cerrno>

#include "base/error.hpp"
#include "base/port_probe.hpp"

namespace plait {
namespace {

// Without a limit the kernel would take megabytes of a broadcast for each daemon that is slow to read.
constexpr int most_unsent_bytes = 32 << 10;

}  // namespace

Reception::Reception(EventLoop& loop, PortRange ports, OnDaemon on_daemon)
    : loop_(loop),
      on_daemon_(std::move(on_daemon)),
      listener_(listen_tcp(ports)),
      probe_listener_(answer_probes_for(listener_.get())),
      calling_(loop.when_readable(listener_.get(), [this] { accept_caller(); })) {}

void Reception::accept_caller() {
  const std::string action = fmt::format("keep a connection to each of {} hosts", daemons_);
  FileDescriptor socket = accept_tcp(listener_.get());
  const bool out_of_descriptors = !socket && is_shortage(errno);
  if (out_of_descriptors && callers_.empty()) fail_with_errno(action);
  // A daemon calls on every address at once. The rest of the room is for strangers who say nothing.
  if (out_of_descriptors || callers_.size() == 8 * daemons_ + 256) callers_.pop_front();
  if (!socket) return;
  set_socket_option(socket.get(), IPPROTO_TCP, TCP_NOTSENT_LOWAT, most_unsent_bytes);
  const auto caller = callers_.insert(callers_.end(), {HandshakeSocket(std::move(socket))});
  caller->readable = loop_.when_readable(caller->socket.descriptor(), [this, caller] {
    caller->greeting ? read_proof(caller) : read_hello(caller);
  });
}

void Reception::read_hello(Callers::iterator caller) {
  const auto progress = caller->socket.read(caller->hello);
  if (progress == HandshakeSocket::Progress::partial) return;
  if (progress == HandshakeSocket::Progress::closed || caller->hello.version != Hello().version ||
      caller->hello.label.back() != '\0') {
    callers_.erase(caller);
    return;
  }
  caller->socket.write(caller->greeting.emplace(credentials_.greet(caller->hello)));
}

void Reception::read_proof(Callers::iterator caller) {
  const auto progress = caller->socket.read(caller->proof);
  if (progress == HandshakeSocket::Progress::partial) return;
  caller->readable.reset();
  if (progress == HandshakeSocket::Progress::complete) {
    if (const auto keys = credentials_.mpirun_keys(caller->hello, *caller->greeting, caller->proof)) {
      on_daemon_(caller->hello.label.data(), *keys, caller->socket.release());
    }
  }
  callers_.erase(caller);
}

}  // namespace plait
