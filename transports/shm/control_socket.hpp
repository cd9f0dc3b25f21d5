// How two ranks hand each other memory. Each message takes a connection of its own, which the sender closes
// at once, so no descriptor stays open for a peer. Names are in the abstract namespace, so they leave no
// file. All these sockets are non-blocking.
#pragma once

#include <sys/types.h>

#include <cstdint>
#include <optional>
#include <string_view>

#include "base/backoff.hpp"
#include "base/file_descriptor.hpp"
#include "base/secret.hpp"
#include "plait/transport.hpp"

namespace plait::shm {

struct ControlMessage {
  enum class Kind : std::uint32_t {
    hello = 1,  // with the pair's memory
    region,     // with its memory
  };

  Kind kind = Kind::hello;
  std::int32_t from = 0;
  std::uint64_t key = 0;  // of a region
  Proof proof{};
};

struct ReceivedControl {
  ControlMessage message;
  FileDescriptor memory;
  bool memory_dropped = false;  // for want of a descriptor
  bool hung_up = false;         // or sent something that is no control message
};

FileDescriptor make_control_socket();
FileDescriptor listen_at(std::string_view name);
// A socket that has `name` for as long as it is open. Empty if another has it.
FileDescriptor claim_name(std::string_view name);

// The process at the other end, or nothing if it is another user's.
std::optional<pid_t> trusted_process_at(int socket);

// Leaves the message and its memory in the socket.
std::optional<ReceivedControl> peek_control(int socket);
bool is_of_this_job(const TransportHost& host, const ControlMessage& message);

// The kernel counts the descriptors that all of a user's processes have in flight against the sender's
// `ulimit -n`. When that is reached, nothing can be sent to any peer until some have read theirs.
class ControlSender {
 public:
  explicit ControlSender(const TransportHost& host) : host_(host) {}

  Instant paused_until() const { return paused_until_; }
  // Returns the peer's process, or nothing if the message should be sent again later. Throws a Shortage, or
  // an Error if the peer does not listen.
  std::optional<pid_t> send(FileDescriptor socket, int peer, ControlMessage message,
                            const FileDescriptor& memory);

 private:
  const TransportHost& host_;
  Instant paused_until_;
  Backoff pauses_{std::chrono::milliseconds(1), std::chrono::milliseconds(16)};
};

}  // namespace plait::shm
