#pragma once

#include <set>

#include "engine/engine_core.hpp"

namespace plait {

// The sender has announced its last message, and asks for a DrainedFrame.
struct DrainFrame {
  std::uint64_t type = 17;
};

// The sender has announced its last message too, and has answered all that it ever will.
struct DrainedFrame {
  std::uint64_t type = 18;
};

// Brings a rank's messages to an end at finalize. A program may free a request and count on its message all
// the same, or leave a message or a receive unmatched for ever, and neither end can tell which it is.
//
// So a rank with an open send, or a released receive that is still posted, asks the peer to say when it has
// finished too. What is unmatched after that stays so. A program that has waited for its requests sends
// nothing for this.
class DrainProtocol final : public Protocol {
 public:
  enum class Scope : std::uint8_t { own_job, joined_domains };

  explicit DrainProtocol(EngineCore& engine);

  // The program will begin nothing more with these peers.
  void begin(Scope scope = Scope::own_job);
  // Once all those peers have drained too. A session may then begin more.
  void end() { scope_.reset(); }
  // Whether all that the program began has arrived, or never will.
  bool is_drained();

 private:
  void drain_arrived(Peer& peer, const DrainFrame&, Frame);
  void drained_arrived(Peer& peer, const DrainedFrame&, Frame);
  bool is_in_scope(int peer) const;
  void ask(int peer);
  bool advance(Peer& peer) override;
  void peer_lost(Peer& peer) noexcept override { unanswered_.erase(peer.id()); }

  void domain_left(const Domain& domain) noexcept override;

  std::optional<Scope> scope_;
  std::set<int> to_ask_;
  std::set<int> to_answer_;
  std::set<int> unanswered_;
  std::uint32_t next_request_ = 0;  // those before it need no more waiting for
};

}  // namespace plait
