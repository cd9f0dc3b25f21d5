#include "base/service_wire.hpp"

#include <cerrno>

#include "base/abstract_address.hpp"
#include "base/secret.hpp"

namespace plait {

std::optional<std::string> FrameReader::next(int socket) {
  constexpr std::size_t header = sizeof(std::size_t);
  while (!has_ended_) {
    const bool has_header = bytes_.size() >= header;
    const std::size_t missing =
        has_header ? Decoder(bytes_).next<std::size_t>() - (bytes_.size() - header) : header - bytes_.size();
    if (missing == 0) return std::exchange(bytes_, {}).erase(0, header);

    char part[4096];
    const std::size_t wanted = std::min(missing, sizeof part);
    bytes_.reserve(bytes_.size() + wanted);  // so that nothing is lost if memory runs out
    const ssize_t length = recv(socket, part, wanted, MSG_DONTWAIT);
    if (length < 0 && (errno == EAGAIN || errno == EINTR)) break;
    has_ended_ = length <= 0;
    if (length > 0) bytes_.append(part, length);
  }
  return std::nullopt;
}

std::string new_service_name() { return "plait-service-" + Secret::random().hex().substr(0, 16); }

FileDescriptor listen_for_service(const std::string& name) {
  FileDescriptor listener(
      checked(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0), "make a socket"));
  const AbstractAddress address(name);
  checked(bind(listener.get(), address.get(), address.size()), "name a Unix socket");
  checked(listen(listener.get(), SOMAXCONN), "listen on a Unix socket");
  return listener;
}

std::optional<pid_t> own_users_process(int socket) {
  ucred peer{};
  socklen_t size = sizeof peer;
  if (getsockopt(socket, SOL_SOCKET, SO_PEERCRED, &peer, &size) != 0 || peer.uid != geteuid())
    return std::nullopt;
  return peer.pid;
}

}  // namespace plait
