#pragma once

#include <array>
#include <deque>

#include "base/sequence_window.hpp"
#include "launcher/control/sealed_message.hpp"
#include "launcher/system/event_loop.hpp"

namespace plait {

struct LinkKeys {
  using Key = std::array<unsigned char, 32>;

  Key receive{};
  Key send{};

  static LinkKeys random();
  LinkKeys of_other_end() const { return {send, receive}; }
  bool operator==(const LinkKeys&) const = default;
};

// The encrypted stream of messages between mpirun and one daemon. It outlives its sockets: bytes are kept
// until the other end has them, so that a socket over another rail goes on where a broken one stopped.
class Link {
 public:
  // Neither handler may destroy the link.
  struct Handlers {
    std::function<void(Envelope&)> received;
    std::function<void(int error)> broken;  // 0: the other end has closed the socket
  };

  Link(EventLoop& loop, const LinkKeys& keys, Handlers handlers);

  const LinkKeys& keys() const { return keys_; }
  // Takes a non-blocking socket, in place of the present one.
  void attach(FileDescriptor socket);
  void detach();
  // Never blocks, and never calls a handler.
  void send(const SealedMessage& message);
  void send(const Message& message, int job = 0) { send(SealedMessage(message, job)); }

 private:
  // It goes before a message's bytes, encrypted under the link's key.
  struct Header {
    std::uint64_t acknowledgment = 0;
    SealedMessage::Seal seal;
  };
  static constexpr std::size_t header_size = sizeof(Header) + 16;  // with its authenticator

  struct Frame {
    std::uint64_t end;  // the position after it
    std::array<unsigned char, header_size> header;
    SealedMessage message;
  };

  void write_some();
  void receive();
  bool resume();
  bool deliver_next();
  void break_off(int error);

  EventLoop& loop_;
  LinkKeys keys_;
  Handlers handlers_;

  // Positions count the bytes of one direction from the link's beginning.
  SequenceWindow<std::uint64_t> window_;
  std::uint64_t end_ = 0;       // of all that was given to `send`
  std::deque<Frame> outgoing_;  // those that are not acknowledged
  std::string incoming_;        // all from the window's expected position on

  FileDescriptor socket_;
  bool resumed_ = false;  // a socket begins with the position that each end wants to read from
  int write_error_ = 0;
  Subscription readable_;
  Subscription writable_;
};

}  // namespace plait
