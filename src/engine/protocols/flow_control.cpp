#include "engine/protocols/flow_control.hpp"

#include <utility>

namespace plait {
namespace {

bool is_this_rank(const Peer& peer) { return peer.target().rank == peer.target().book.rank(); }

}  // namespace

void FlowControl::message_announced(Peer& peer, std::size_t bytes) {
  if (grant(peer, bytes)) return_credit(peer, 0);
}

// A peer needs more than its share if a few messages of this size would use that up.
bool FlowControl::grant(Peer& peer, std::size_t message_bytes) {
  const std::int64_t share = peer.budget.share();
  const bool is_medium = message_bytes <= peer.max_frame() && cost_of(message_bytes) > share / 8;
  if (!is_medium || peer.allowance > share || !peer.budget.take_grant()) return false;
  peer.allowance += CreditBudget::grant;
  peer.consumed += CreditBudget::grant;
  return true;
}

void FlowControl::return_credit(Peer& peer, std::size_t last_message_bytes) {
  grant(peer, last_message_bytes);
  const std::int64_t amount = std::exchange(peer.consumed, 0);
  if (is_this_rank(peer)) {
    peer.credit += amount;
  } else {
    peer.send_control(CreditFrame{.amount = std::uint64_t(amount)});
  }
}

void FlowControl::credit_arrived(Peer& peer, const CreditFrame& frame, Frame /*payload*/) {
  if (frame.amount > std::uint64_t(peer.budget.share() + CreditBudget::grant - peer.credit))
    fail(ErrorClass::intern, "more credit came than a peer can have");
  peer.credit += std::int64_t(frame.amount);
}

// The simulator checks the rest, which needs both ends.
void FlowControl::check_invariants() const {
  std::int64_t held = 0;
  std::int64_t held_for_self = 0;
  engine_.for_each_message([&](const Message& message) {
    if (message.has_payload())
      (is_this_rank(*engine_.peers().find(message.peer)) ? held_for_self : held) += cost_of(message.bytes);
  });
  std::int64_t out_with_peers = 0;
  for (const Peer* peer : engine_.peers().known()) {
    invariant(peer->credit >= 0 && peer->credit <= peer->budget.share() + CreditBudget::grant,
              "no rank spends credit that it lacks");
    invariant(peer->consumed >= 0 && peer->consumed <= peer->allowance,
              "no more credit is owed than was given");
    if (is_this_rank(*peer)) {
      invariant(peer->credit + peer->consumed + held_for_self == peer->allowance,
                "a rank's own credit is conserved");
    } else {
      out_with_peers += peer->allowance - peer->consumed;
    }
  }
  invariant(held <= out_with_peers, "credit covers the unexpected messages");
}

}  // namespace plait
