#pragma once

#include <set>

#include "engine/engine_core.hpp"

namespace plait {

// Asks for a DrainedFrame, once the receiver will send no more messages.
struct DrainFrame {
  std::uint64_t type = 17;
};

struct DrainedFrame {
  std::uint64_t type = 18;
};

// Brings a rank's messages to an end at finalize. A program may free a request and count on its message all
// the same, or leave a message or a receive unmatched for ever, and neither end can tell which it is.
//
// So a rank that has begun to drain discards what no receive takes, which lets every send complete. If it has
// released a receive that is still posted, it asks each possible source whether all has come. A program that
// has waited for its requests sends nothing for this.
class DrainProtocol final : public Protocol {
 public:
  explicit DrainProtocol(EngineCore& engine);

  // The program will begin nothing more.
  void begin();
  // Whether all that the program began has arrived, or never will.
  bool is_drained();

 private:
  void drain_arrived(Peer& peer, const DrainFrame&, Frame);
  void drained_arrived(Peer& peer, const DrainedFrame&, Frame);
  void ask(int peer);
  bool advance(Peer& peer) override;
  void peer_lost(Peer& peer) noexcept override { asked_.erase(peer.id()); }
  bool screen(Message& message) noexcept override;

  bool has_begun_ = false;
  std::set<int> asked_;
  std::set<int> askers_;
  std::uint32_t next_request_ = 0;  // those before it need no more waiting for
};

}  // namespace plait
