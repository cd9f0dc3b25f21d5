#include "transports/tcp/socket.hpp"

#include <linux/tcp.h>
#include <netinet/in.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/utsname.h>

#include <algorithm>
#include <cerrno>
#include <cstring>

#include "base/congestion_control.hpp"
#include "base/error.hpp"
#include "base/network.hpp"
#include "base/valgrind.hpp"

namespace plait::tcp {
namespace {

constexpr std::chrono::milliseconds longest_near_round_trip{2};
// <netinet/tcp.h> names these, but has an older tcp_info.
constexpr int state_syn_sent = 2;
constexpr int state_closed = 7;

Moved moved_by(ssize_t result) {
  if (result >= 0) return {.bytes = static_cast<std::size_t>(result)};
  return {.error = errno == EAGAIN || errno == EINTR ? 0 : errno};
}

iovec as_iovec(std::span<const std::byte> bytes) {
  return {const_cast<std::byte*>(bytes.data()), bytes.size()};
}

}  // namespace

Moved receive_some(int socket, std::span<std::byte> room) {
  const ssize_t result = recv(socket, room.data(), room.size(), 0);
  return result == 0 ? Moved{.error = end_of_stream} : moved_by(result);
}

Moved send_some(int socket, std::span<const std::byte> bytes) {
  const PaddingAllowed padding(bytes);
  return moved_by(send(socket, bytes.data(), bytes.size(), MSG_NOSIGNAL));
}

Moved send_some(int socket, std::span<const std::byte> first, std::span<const std::byte> second) {
  iovec parts[] = {as_iovec(first), as_iovec(second)};
  const msghdr message{.msg_iov = parts, .msg_iovlen = std::size(parts)};
  const PaddingAllowed padding(second);
  return moved_by(sendmsg(socket, &message, MSG_NOSIGNAL));
}

bool peer_has_hung_up(int socket) {
  pollfd request{.fd = socket, .events = POLLRDHUP};
  return poll(&request, 1, 0) > 0;
}

std::string failure_text(int error) {
  return error == end_of_stream ? "Connection closed by peer" : errno_text(error);
}

void keep_alive(int socket, std::chrono::seconds interval) {
  set_socket_option(socket, IPPROTO_TCP, TCP_KEEPIDLE, static_cast<int>(interval.count()));
  set_socket_option(socket, IPPROTO_TCP, TCP_KEEPINTVL, static_cast<int>(interval.count()));
  set_socket_option(socket, IPPROTO_TCP, TCP_KEEPCNT, 60);  // the verdict is the transport's, long before
  set_socket_option(socket, SOL_SOCKET, SO_KEEPALIVE, 1);
}

void allow_pacing_if_far(int socket, std::string_view systems_choice) {
  if (path_state(socket).round_trip > longest_near_round_trip) allow_pacing(socket, systems_choice);
}

bool can_await_batches() {
  static const bool is_safe = [] {
    utsname system{};
    return uname(&system) == 0 && strverscmp(system.release, "5.10") >= 0;
  }();
  return is_safe;
}

PathState path_state(int socket) {
  using std::chrono::microseconds;
  using std::chrono::milliseconds;
  tcp_info info{};
  socklen_t size = sizeof info;
  const Instant now = Clock::now();
  if (getsockopt(socket, IPPROTO_TCP, TCP_INFO, &info, &size) != 0) return {};
  if (info.tcpi_state == state_syn_sent || info.tcpi_state == state_closed) return {};

  // A full receiver may drop each retransmission, but it answers, so it is never silent for a whole timeout.
  const microseconds timeout(info.tcpi_rto);
  const bool unanswered = milliseconds(info.tcpi_last_ack_recv) > timeout + milliseconds(250);
  return {.connected = true,
          .is_in_flight = info.tcpi_unacked > 0 || info.tcpi_notsent_bytes > 0,
          .has_losses = info.tcpi_lost > 0 || info.tcpi_retrans > 0 || info.tcpi_retransmits > 0,
          .stuck = info.tcpi_retransmits >= 4 && unanswered,
          .retransmissions = info.tcpi_total_retrans,
          .heard = now - milliseconds(std::min(info.tcpi_last_ack_recv, info.tcpi_last_data_recv)),
          .round_trip = microseconds(std::min(info.tcpi_rtt, info.tcpi_min_rtt)),
          .timeout = timeout};
}

}  // namespace plait::tcp
