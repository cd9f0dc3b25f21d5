// How two ranks come to share memory. The caller makes one piece with a ring for each direction, so a rail
// that is up needs nothing more from the system, and no later shortage can stall it.
#pragma once

#include <atomic>
#include <memory>
#include <optional>

#include "transports/shm/control_socket.hpp"
#include "transports/shm/mapping.hpp"
#include "transports/shm/ring.hpp"
#include "transports/shm/shuttles.hpp"

namespace plait::shm {

// What one rank of a pair says of itself. Only it writes here.
struct alignas(2 * cache_line) EndState {
  std::atomic<bool> has_doorbells;
  std::atomic<bool> is_closed;
  alignas(2 * cache_line) std::atomic<bool> writes_peer;  // is inside write_peer
};

// The memory has a half for each rank, the caller's first: its EndState, the ring that it writes, and the
// shuttles that it begins with.
struct Connection {
  Connection(pid_t of_peer, std::unique_ptr<Mapping> mapping, bool calls)
      : process(of_peer), memory(std::move(mapping)), is_caller(calls) {}
  Connection(Connection&&) = default;
  // If no rail has taken the memory, this end counts as closed, since the peer may have a rail already.
  ~Connection();

  pid_t process;
  std::unique_ptr<Mapping> memory;
  bool is_caller;

  // It follows from the size of the memory, which the caller chose.
  RingShape shape() const;
  Shuttles shuttles() const;
  EndState& own_state() const { return *reinterpret_cast<EndState*>(half(!is_caller)); }
  EndState& peers_state() const { return *reinterpret_cast<EndState*>(half(is_caller)); }
  std::byte* own_ring() const { return half(!is_caller) + sizeof(EndState); }
  std::byte* peers_ring() const { return half(is_caller) + sizeof(EndState); }

 private:
  std::byte* half(bool second) const {
    return memory->bytes().data() + (second ? memory->bytes().size() / 2 : 0);
  }
};

// The socket to call with. Empty if the peer is calling just now. Its call may also have come already, so
// the listener must be emptied between this and call_peer.
FileDescriptor claim_pair(const TransportHost& host, int peer);
// Gives nothing, and holds nothing, if the call should be made again later. Throws a Shortage, or an Error if
// there is no way.
std::optional<Connection> call_peer(ControlSender& sender, FileDescriptor claim, int peer,
                                    std::size_t neighbours);
// Closes the called end of a pair's memory, which need not be mapped for that.
void refuse_call(const FileDescriptor& memory) noexcept;

}  // namespace plait::shm
