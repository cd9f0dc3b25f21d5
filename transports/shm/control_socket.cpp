#include "transports/shm/control_socket.hpp"

#include <sys/socket.h>

#include <bit>
#include <cerrno>

#include "base/abstract_address.hpp"
#include "base/descriptor_passing.hpp"
#include "base/error.hpp"
#include "transports/shm/address.hpp"

namespace plait::shm {
namespace {

std::array<std::byte, 32> challenge(const ControlMessage& message, int to) {
  return std::bit_cast<std::array<std::byte, 32>>(
      std::array{std::uint64_t(message.kind), std::uint64_t(message.from), std::uint64_t(to), message.key});
}

// False if the listener's backlog is full.
bool connect_to(const FileDescriptor& socket, std::string_view name) {
  const AbstractAddress address(name);
  if (connect(socket.get(), address.get(), address.size()) == 0) return true;
  if (errno != EAGAIN) fail_with_errno("connect to the peer's Unix socket");
  return false;
}

}  // namespace

FileDescriptor make_control_socket() {
  return FileDescriptor(
      checked(socket(AF_UNIX, SOCK_SEQPACKET | SOCK_NONBLOCK | SOCK_CLOEXEC, 0), "make a Unix socket"));
}

FileDescriptor claim_name(std::string_view name) {
  FileDescriptor socket = make_control_socket();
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

std::optional<pid_t> trusted_process_at(int socket) {
  ucred peer{};
  socklen_t size = sizeof peer;
  checked(getsockopt(socket, SOL_SOCKET, SO_PEERCRED, &peer, &size), "identify a local peer");
  if (peer.uid != geteuid()) return std::nullopt;
  return peer.pid;
}

std::optional<ReceivedControl> peek_control(int socket) {
  ControlMessage message;
  Delivery delivery =
      receive_with_descriptor(socket, std::as_writable_bytes(std::span(&message, 1)), MSG_PEEK);
  if (delivery.size < 0 && (errno == EAGAIN || errno == EINTR)) return std::nullopt;
  return ReceivedControl{message, std::move(delivery.descriptor), delivery.descriptor_dropped,
                         delivery.size != sizeof message};
}

bool is_of_this_job(const TransportHost& host, const ControlMessage& message) {
  return Secret(host.secret()).accepts(challenge(message, host.rank()), message.proof);
}

std::optional<pid_t> ControlSender::send(FileDescriptor socket, int peer, ControlMessage message,
                                         const FileDescriptor& memory) {
  message.from = host_.rank();
  message.proof = Secret(host_.secret()).prove(challenge(message, peer));
  if (!connect_to(socket, listener_name(host_.address_of(peer)))) return std::nullopt;
  const std::optional<pid_t> process = trusted_process_at(socket.get());
  if (!process) fail("the peer's Unix socket belongs to another user");
  if (send_with_descriptor(socket.get(), std::as_bytes(std::span(&message, 1)), memory.get()) >= 0) {
    pauses_.reset();
    return process;
  }
  if (errno == ETOOMANYREFS) {
    paused_until_ = Clock::now() + pauses_.next();
  } else if (errno != EAGAIN && errno != EINTR) {
    fail_with_errno("send to a local peer");
  }
  return std::nullopt;
}

}  // namespace plait::shm
