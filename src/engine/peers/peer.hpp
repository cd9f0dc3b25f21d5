#pragma once

#include <cstdint>

#include "engine/link/peer_link.hpp"
#include "engine/peers/credit.hpp"
#include "engine/request.hpp"

namespace plait {

// All that a rank keeps about another: the link, and what the protocols for messages add. It is made on first
// use. A rank is a peer of itself too, whose link never connects.
struct Peer final : PeerLink {
  Peer(LinkContext& context, const LinkTarget& target, CreditBudget& of_budget)
      : PeerLink(context, target), credit(of_budget.share), allowance(credit), budget(of_budget) {}

  static Peer& of(PeerLink& link) { return static_cast<Peer&>(link); }

  // For a protocol that found no room: progress calls Protocol::advance for this peer, once.
  void ask_for_turn() {
    awaits_turn = true;
    activate();
  }

  std::int64_t credit;        // bytes that may yet wait unmatched at the peer
  std::int64_t consumed = 0;  // credit that is owed to the peer
  std::int64_t allowance;     // all the credit that the peer has been given
  bool has_queue = false;     // sends wait in `queue` or are screened, or the peer is this rank
  bool awaits_turn = false;
  bool is_direct_copy_denied = false;
  IntrusiveList<Request> queue;
  CreditBudget& budget;
  std::uint64_t received_at_last_split = 0;  // see SplitEagerProtocol
  Loan loan{*this};
  std::uint64_t traffic_at_shortage = 0;  // see FailurePath
};

}  // namespace plait
