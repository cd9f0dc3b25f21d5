#include "transports/shm/wake_socket.hpp"

#include <cerrno>

#include "base/abstract_address.hpp"
#include "base/error.hpp"
#include "transports/shm/address.hpp"

namespace plait::shm {
namespace {

FileDescriptor make_datagram_socket() {
  return FileDescriptor(
      checked(socket(AF_UNIX, SOCK_DGRAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0), "make a Unix socket"));
}

// Returns 0, or the error.
int send_empty(const FileDescriptor& socket, const AbstractAddress& to) {
  if (sendto(socket.get(), nullptr, 0, MSG_NOSIGNAL, to.get(), to.size()) == 0) return 0;
  if (errno != EAGAIN && errno != ECONNREFUSED) fail_with_errno("wake a local peer");
  return errno;
}

}  // namespace

WakeSocket::WakeSocket(std::string_view own_address) : socket_(make_datagram_socket()) {
  const AbstractAddress name(wake_socket_name(own_address));
  checked(bind(socket_.get(), name.get(), name.size()), "name a Unix socket");
}

bool WakeSocket::wake(std::string_view address) const {
  const AbstractAddress name(wake_socket_name(address));
  int error = send_empty(socket_, name);
  // Either the sleeper's queue is full, which wakes it, or this socket's, of what other ranks have not read.
  if (error == EAGAIN) error = send_empty(make_datagram_socket(), name);
  return error != ECONNREFUSED;
}

bool WakeSocket::is_there(std::string_view address) {
  const AbstractAddress name(wake_socket_name(address));
  return connect(make_datagram_socket().get(), name.get(), name.size()) == 0 || errno != ECONNREFUSED;
}

bool WakeSocket::drain() const noexcept {
  constexpr int most_batches = 256;  // a stranger may send without end
  std::array<mmsghdr, 4> batch{};
  for (int batches = 0; batches < most_batches; ++batches) {
    const int count = recvmmsg(socket_.get(), batch.data(), batch.size(), 0, nullptr);
    if (count < std::ssize(batch)) return batches > 0 || count > 0;
  }
  return true;
}

}  // namespace plait::shm
