#pragma once

#include <string>

#include "base/secret.hpp"
#include "transports/tcp/context.hpp"

namespace plait::tcp {

// Peers that push each other out at once would never finish a handshake.
inline constexpr std::chrono::seconds least_age_to_yield_descriptor{2};

// One end of the exchange that wire.hpp draws. It has no timer: a peer may compute for as long as it likes.
class Handshake {
 public:
  struct Ending {
    int error = 0;      // of the socket, if that was the cause
    std::string cause;  // empty if the judge has spoken
  };
  // Called once, and may destroy the handshake. The ConnectionOwner gets an accepted connection after that.
  using OnEnd = std::function<void(const Ending&)>;

  // Takes a socket that is connecting.
  Handshake(Context& context, FileDescriptor socket, const CallDetails& call, OnEnd on_end);
  // Takes a socket from the listener.
  Handshake(Context& context, FileDescriptor socket, OnEnd on_end);
  ~Handshake();

  int socket() const { return socket_.get(); }
  bool is_proved() const { return step_ == Step::verdict; }
  // Whether the peer has this end's proof, and so may have made use of the connection.
  bool may_be_accepted() const { return step_ == Step::proof || step_ == Step::verdict; }

 private:
  enum class Step : std::uint8_t { connect, hello, proof, verdict, ended };

  void advance();
  void on_connected();
  void on_hello();
  void on_proof();
  bool hello_is_valid() const;
  bool is_judge() const;
  void compose_hello();

  // These return false if the caller must stop, since more is to come or the handshake is gone.
  bool read(std::span<std::byte> message);
  bool write(std::span<const std::byte> first, std::span<const std::byte> second = {});

  void end(const Ending& ending);
  void end_with_verdict();

  Context& context_;
  DescriptorBudget::Claim claim_;
  Watched socket_;
  OnEnd on_end_;
  Step step_;
  CallDetails call_;
  Hello mine_;
  Hello theirs_;
  Proof their_proof_{};
  Verdict verdict_;
  std::size_t received_ = 0;  // of the message that the step waits for
};

}  // namespace plait::tcp
