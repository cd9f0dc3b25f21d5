#include "base/report_channel.hpp"

#include <fcntl.h>
#include <sys/socket.h>

#include <cerrno>

#include "base/descriptor_passing.hpp"
#include "base/text.hpp"

namespace plait {

std::optional<int> ReportChannel::socket_numbered(std::string_view number) {
  // A wrapper may have closed the descriptor, and its number may be in other use by now.
  const int fd = parse_number<int>(number).value_or(-1);
  int type = 0;
  socklen_t length = sizeof type;
  if (getsockopt(fd, SOL_SOCKET, SO_TYPE, &type, &length) != 0 || type != SOCK_SEQPACKET) return std::nullopt;
  return fd;
}

std::optional<ReportChannel> ReportChannel::inherited(const Environment& environment) {
  const auto entry = environment.find(variable);
  if (entry == environment.end()) return std::nullopt;
  const std::optional<int> socket = socket_numbered(entry->second);
  if (!socket) return std::nullopt;
  fcntl(*socket, F_SETFD, FD_CLOEXEC);
  return ReportChannel(FileDescriptor(fcntl(*socket, F_DUPFD_CLOEXEC, 0)));
}

bool ReportChannel::send(ReportPacket::Kind kind, std::string_view payload) {
  if (payload.size() > largest_payload) return false;
  const std::string packet = static_cast<char>(kind) + std::string(payload);
  return ::send(socket_.get(), packet.data(), packet.size(), MSG_DONTWAIT | MSG_NOSIGNAL) > 0;
}

void ReportChannel::send_file(ReportPacket::Kind kind, int file) {
  send_with_descriptor(socket_.get(), std::as_bytes(std::span(&kind, 1)), file);
}

std::optional<ReportPacket> ReportChannel::receive() {
  const auto peek = [this] { return recv(socket_.get(), nullptr, 0, MSG_DONTWAIT | MSG_PEEK | MSG_TRUNC); };
  ssize_t length = peek();
  // If a rank has died with a question unread, this error comes once, before its last packets.
  if (length < 0 && errno == ECONNRESET) length = peek();
  if (length <= 0) {
    if (length == 0 || errno != EAGAIN) socket_.reset();
    return std::nullopt;
  }
  std::string packet(length, '\0');
  Delivery delivery = receive_with_descriptor(socket_.get(), std::as_writable_bytes(std::span(packet)));
  if (delivery.size != length) return std::nullopt;
  return ReportPacket{static_cast<ReportPacket::Kind>(packet[0]), packet.substr(1),
                      std::move(delivery.descriptor)};
}

}  // namespace plait
