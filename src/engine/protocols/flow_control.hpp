#pragma once

#include "engine/engine_core.hpp"

namespace plait {

struct CreditFrame {
  enum class Kind : std::uint32_t {
    grant,      // the peer may spend this much more
    recall,     // it should give up this much, or all that it has
    repayment,  // its answer
  };

  std::uint32_t type = 9;
  Kind kind = Kind::grant;
  std::uint64_t amount = 0;
};

// Credit bounds the memory of unexpected messages. A sender spends it on each message that carries its data
// along, and the receiver gives it back once the message has left its memory. In a large job the
// receiver also lends credit to peers that run short, and recalls it from idle ones. Nothing waits for
// either: without credit a message takes the rendezvous.
class FlowControl final : public Protocol {
 public:
  explicit FlowControl(EngineCore& engine) : Protocol(engine) { handle<&FlowControl::credit_arrived>(); }

  // It covers a message's record as well as its payload.
  static constexpr std::int64_t cost_of(std::size_t bytes) {
    return std::int64_t(bytes) + CreditBudget::cost_of_record;
  }

  static void message_consumed(Peer& peer, std::size_t bytes) {
    peer.consumed += cost_of(bytes);
    if (peer.consumed >= peer.allowance / 4) [[unlikely]]
      return_credit(peer, bytes);
  }
  // The peer announces a message, perhaps because it lacks the credit to send it.
  static void message_announced(Peer& peer, std::size_t bytes);

 private:
  static void return_credit(Peer& peer, std::size_t last_message_bytes);
  void credit_arrived(Peer& peer, const CreditFrame& frame, Frame);
  void check_invariants() const override;
};

}  // namespace plait
