// What the transport asks of a connected socket.
#pragma once

#include <sys/types.h>

#include <cstddef>
#include <span>
#include <string>

#include "base/clock.hpp"

namespace plait::tcp {

// Stands beside errno values.
inline constexpr int end_of_stream = -1;

// No bytes and no error mean "try again".
struct Moved {
  std::size_t bytes = 0;
  int error = 0;
};

Moved receive_some(int socket, std::span<std::byte> room);
Moved send_some(int socket, std::span<const std::byte> bytes);
Moved send_some(int socket, std::span<const std::byte> first, std::span<const std::byte> second);
bool peer_has_hung_up(int socket);
std::string failure_text(int error);

// Makes the kernel probe the peer's kernel whenever the connection has been idle for `interval`.
void keep_alive(int socket, std::chrono::seconds interval);
// Connections begin without BBR. A path that is long enough to gain from it gets the system's choice back.
void allow_pacing_if_far(int socket, std::string_view systems_choice);
// Whether SO_RCVLOWAT is safe at any size. Before Linux 5.10, a reader may wait for more than its buffer
// holds.
bool can_await_batches();

// What the kernel knows of the path. The peer's kernel answers even while the peer computes or is stopped.
struct PathState {
  bool connected = false;
  bool is_in_flight = false;  // bytes are unsent or unacknowledged
  bool has_losses = false;    // that are not yet repaired
  bool stuck = false;         // several retransmissions in a row got no answer
  std::uint32_t retransmissions = 0;
  Instant heard;  // when anything last arrived
  Duration round_trip{};
  Duration timeout{};  // between the last retransmission and the next
};

PathState path_state(int socket);

}  // namespace plait::tcp
