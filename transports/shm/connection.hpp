// How two ranks come to share memory. The caller makes one piece with a ring for each direction, so a rail
// that is up needs nothing more from the system, and no later shortage can stall it.
#pragma once

#include <atomic>
#include <memory>
#include <optional>

#include "transports/shm/control_socket.hpp"
#include "transports/shm/mapping.hpp"
#include "transports/shm/ring.hpp"

namespace plait::shm {

// What one rank of a pair says of itself. Only it writes here.
struct alignas(2 * cache_line) EndState {
  std::atomic<bool> has_joined;
  std::atomic<bool> is_closed;
  alignas(2 * cache_line) std::atomic<bool> writes_peer;  // is inside write_peer
};

// The memory has a half for each rank, the caller's first: the ring that it writes, and then its EndState.
struct Connection {
  PendingSocket socket;
  pid_t process = 0;
  std::unique_ptr<Mapping> memory;
  bool is_caller = false;

  // It follows from the size of the memory, which the caller chose.
  RingShape shape() const;
  std::byte* own_half() const { return half(!is_caller); }
  std::byte* peers_half() const { return half(is_caller); }
  std::byte* half(bool second) const {
    return memory->bytes().data() + (second ? memory->bytes().size() / 2 : 0);
  }
};

// Gives nothing, and holds nothing, if the peer is busy or is calling too; then try again, unless its call
// has come. Throws a Shortage, or an Error if there is no way.
std::optional<Connection> call_peer(const TransportHost& host, int peer, std::size_t neighbours);

bool is_hello_of_this_job(const TransportHost& host, const ControlMessage& message);

}  // namespace plait::shm
