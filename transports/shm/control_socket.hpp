// The Unix socket over which two ranks hand each other memory and wake each other. Names are in the abstract
// namespace, so they leave no file. All these sockets are non-blocking.
#pragma once

#include <sys/types.h>

#include <cstdint>
#include <optional>
#include <string_view>

#include "base/file_descriptor.hpp"
#include "base/secret.hpp"

namespace plait::shm {

struct ControlMessage {
  enum class Kind : std::uint32_t {
    wake = 1,
    hello,    // the first on a connection, with the pair's memory
    region,   // with its memory
    refusal,  // from a rank that cannot make a rail of the connection
  };

  Kind kind = Kind::wake;
  std::int32_t from = 0;  // in a hello
  std::uint64_t key = 0;  // of a region
  Proof proof{};          // in a hello
};

struct ReceivedControl {
  ControlMessage message;
  FileDescriptor memory;
  bool memory_dropped = false;  // for want of a descriptor
  bool hung_up = false;         // or sent something that is no control message
};

// A connection that is to become a rail. If it is dropped instead, the peer gets a refusal, since it may have
// a rail already and would take a mere hang-up for the end of the job.
class PendingSocket {
 public:
  explicit PendingSocket(FileDescriptor socket) : socket_(std::move(socket)) {}
  PendingSocket(PendingSocket&&) = default;
  ~PendingSocket();

  int get() const { return socket_.get(); }
  FileDescriptor release() { return std::move(socket_); }

 private:
  FileDescriptor socket_;
};

FileDescriptor listen_at(std::string_view name);
// A socket that has `name` for as long as it is open. Empty if another has it.
FileDescriptor claim_name(std::string_view name);
// False if the listener's backlog is full.
bool connect_to(const FileDescriptor& socket, std::string_view name);

// The process at the other end, or nothing if it is another user's.
std::optional<pid_t> trusted_process_at(int socket);

// False means to try again, once peers have read what they were sent. A message to a process that has gone
// counts as sent.
bool send_control(int socket, const ControlMessage& message, int memory = -1);
std::optional<ReceivedControl> receive_control(int socket);
// The same, but leaves the message and its memory in the socket, until discard_control.
std::optional<ReceivedControl> peek_control(int socket);
void discard_control(int socket);

}  // namespace plait::shm
