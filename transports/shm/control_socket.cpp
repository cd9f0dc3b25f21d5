#include "transports/shm/control_socket.hpp"

#include <sys/socket.h>

#include <cerrno>

#include "base/abstract_address.hpp"
#include "base/descriptor_passing.hpp"
#include "base/error.hpp"

namespace plait::shm {
namespace {

// A peer that left messages unread gives a reset first, and then the messages that it sent.
bool should_read_again(ssize_t size) { return size < 0 && (errno == EINTR || errno == ECONNRESET); }

std::optional<ReceivedControl> read_control(int socket, int flags) {
  ControlMessage message;
  Delivery delivery;
  do {
    delivery = receive_with_descriptor(socket, std::as_writable_bytes(std::span(&message, 1)), flags);
  } while (should_read_again(delivery.size));
  if (delivery.size < 0 && errno == EAGAIN) return std::nullopt;
  return ReceivedControl{message, std::move(delivery.descriptor), delivery.descriptor_dropped,
                         delivery.size != sizeof message};
}

}  // namespace

PendingSocket::~PendingSocket() {
  const ControlMessage refusal{.kind = ControlMessage::Kind::refusal};
  if (socket_) send(get(), &refusal, sizeof refusal, MSG_NOSIGNAL);
}

FileDescriptor claim_name(std::string_view name) {
  FileDescriptor socket(
      checked(::socket(AF_UNIX, SOCK_SEQPACKET | SOCK_NONBLOCK | SOCK_CLOEXEC, 0), "make a Unix socket"));
  const AbstractAddress address(name);
  if (bind(socket.get(), address.get(), address.size()) == 0) return socket;
  if (errno != EADDRINUSE) fail_with_errno("name a Unix socket");
  return {};
}

FileDescriptor listen_at(std::string_view name) {
  FileDescriptor listener = claim_name(name);
  if (!listener) fail("the name {} of a Unix socket is taken", name);
  checked(listen(listener.get(), SOMAXCONN), "listen on a Unix socket");
  return listener;
}

bool connect_to(const FileDescriptor& socket, std::string_view name) {
  const AbstractAddress address(name);
  if (connect(socket.get(), address.get(), address.size()) == 0) return true;
  if (errno != EAGAIN) fail_with_errno("connect to the peer's Unix socket");
  return false;
}

std::optional<pid_t> trusted_process_at(int socket) {
  ucred peer{};
  socklen_t size = sizeof peer;
  checked(getsockopt(socket, SOL_SOCKET, SO_PEERCRED, &peer, &size), "identify a local peer");
  if (peer.uid != geteuid()) return std::nullopt;
  return peer.pid;
}

bool send_control(int socket, const ControlMessage& message, int memory) {
  const ssize_t sent = send_with_descriptor(socket, std::as_bytes(std::span(&message, 1)), memory);
  if (sent >= 0 || errno == EPIPE || errno == ECONNRESET) return true;
  // ETOOMANYREFS counts the descriptors that this user's processes have sent, and busy peers have not taken.
  if (errno == EAGAIN || errno == EINTR || errno == ETOOMANYREFS) return false;
  fail_with_errno("send to a local peer");
}

std::optional<ReceivedControl> receive_control(int socket) { return read_control(socket, 0); }

std::optional<ReceivedControl> peek_control(int socket) { return read_control(socket, MSG_PEEK); }

void discard_control(int socket) {
  ControlMessage message;
  while (should_read_again(recv(socket, &message, sizeof message, 0))) {
  }
}

}  // namespace plait::shm
