#include "engine/protocols/flow_control.hpp"

#include <utility>

namespace plait {
namespace {

bool is_this_rank(const Peer& peer) { return peer.target().rank == peer.target().book.rank(); }

std::int64_t borrowed_by(const Peer& peer) { return peer.allowance - peer.budget.share; }

void note_use(Peer& peer) {
  if (borrowed_by(peer) == 0 || peer.loan.recalled != 0) return;
  peer.loan.last_used = ++peer.budget.clock;
  peer.loan.consumed_by_then = peer.consumed;
  peer.budget.loans.push_back(peer.loan);
}

void grant_what_is_owed(Peer& peer) {
  const std::int64_t amount = std::exchange(peer.consumed, 0);
  if (is_this_rank(peer)) {
    peer.credit += amount;
  } else if (amount != 0) {
    peer.send_control(CreditFrame{.amount = std::uint64_t(amount)});
  }
}

void reduce_loan(Peer& peer, std::int64_t amount) {
  peer.allowance -= amount;
  peer.budget.lent -= amount;
}

// Takes it out of `credit`, as far as that goes.
std::int64_t take_up_to(std::int64_t amount, std::int64_t& credit) {
  amount = std::min(amount, credit);
  credit -= amount;
  return amount;
}

// What is tied up in unexpected messages stays lent, until it is recalled again.
void recall_loan(Peer& peer) {
  peer.loan.unlink();
  reduce_loan(peer, take_up_to(borrowed_by(peer), peer.consumed));
  if (is_this_rank(peer)) {
    reduce_loan(peer, take_up_to(borrowed_by(peer), peer.credit));
    note_use(peer);
  } else if (borrowed_by(peer) != 0) {
    peer.loan.recalled = borrowed_by(peer);
    peer.send_control(
        CreditFrame{.kind = CreditFrame::Kind::recall, .amount = std::uint64_t(peer.loan.recalled)});
  }
}

// A loan counts as idle if it was not used between two refusals of this peer. So where more peers take turns
// than the reserve can serve, they do not take it from each other all the time.
void refuse_loan(Peer& peer, std::int64_t wanted) {
  constexpr std::uint32_t refusals_per_recall = 4;  // a burst should not call in every loan
  CreditBudget& budget = peer.budget;
  const auto longest_unused = [&]() -> Loan* {
    while (!budget.loans.empty()) {
      Loan& loan = budget.loans.front();
      if (loan.borrower.consumed == loan.consumed_by_then) return &loan;
      note_use(loan.borrower);
    }
    return nullptr;
  };
  if (peer.loan.refusals++ % refusals_per_recall != 1) wanted = 0;
  for (Loan* loan = longest_unused();
       wanted > 0 && loan != nullptr && loan->last_used < peer.loan.last_refused; loan = longest_unused()) {
    wanted -= borrowed_by(loan->borrower);
    recall_loan(loan->borrower);
  }
  peer.loan.last_refused = ++budget.clock;
}

// Raises the peer's loan to `wanted`, if the reserve allows. Returns whether it did.
bool lend(Peer& peer, std::int64_t wanted) {
  const std::int64_t more = std::min(wanted, CreditBudget::largest_loan) - borrowed_by(peer);
  if (more <= 0 || peer.loan.recalled != 0) return false;
  if (more > peer.budget.reserve - peer.budget.lent) {
    note_use(peer);
    refuse_loan(peer, more);
    return false;
  }
  peer.budget.lent += more;
  peer.allowance += more;
  peer.consumed += more;
  peer.loan.refusals = 0;
  return true;
}

constexpr std::int64_t messages_per_loan = 16;

}  // namespace

// A peer that runs short again gets twice as much.
void FlowControl::message_announced(Peer& peer, std::size_t bytes) {
  if (peer.budget.reserve == 0 || bytes > peer.max_frame()) return;
  if (lend(peer, std::max(messages_per_loan * cost_of(bytes), 2 * borrowed_by(peer))))
    grant_what_is_owed(peer);
  note_use(peer);
}

// A peer is about to run short if a few messages of this size use up its allowance.
void FlowControl::return_credit(Peer& peer, std::size_t last_message_bytes) {
  const std::int64_t wanted = messages_per_loan * cost_of(last_message_bytes);
  if (peer.budget.reserve != 0 && wanted / 2 > peer.allowance) lend(peer, wanted);
  grant_what_is_owed(peer);
  note_use(peer);
}

void FlowControl::credit_arrived(Peer& peer, const CreditFrame& frame, Frame /*payload*/) {
  const auto amount_up_to = [&](std::int64_t most) {
    if (frame.amount > std::uint64_t(most))
      fail(ErrorClass::intern, "a frame names more credit than there can be");
    return std::int64_t(frame.amount);
  };
  switch (frame.kind) {
    case CreditFrame::Kind::grant:
      peer.credit += amount_up_to(peer.budget.share + CreditBudget::largest_loan - peer.credit);
      return;
    case CreditFrame::Kind::recall: {
      const std::int64_t spare = take_up_to(amount_up_to(CreditBudget::largest_loan), peer.credit);
      return peer.send_control(
          CreditFrame{.kind = CreditFrame::Kind::repayment, .amount = std::uint64_t(spare)});
    }
    case CreditFrame::Kind::repayment:
      reduce_loan(peer, amount_up_to(std::min(peer.loan.recalled, peer.allowance - peer.consumed)));
      peer.loan.recalled = 0;
      grant_what_is_owed(peer);
      return note_use(peer);
  }
  fail(ErrorClass::intern, "a frame about credit is of an unknown kind");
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
  const CreditBudget& budget = engine_.peers().own_domain().credit;
  std::int64_t lent = 0;
  for (const Peer* peer : engine_.peers().known()) {
    invariant(peer->credit >= 0 && peer->credit <= peer->budget.share + CreditBudget::largest_loan,
              "no rank spends credit that it lacks");
    invariant(peer->consumed >= 0 && peer->consumed <= peer->allowance,
              "no more credit is owed than was given");
    invariant(borrowed_by(*peer) >= peer->loan.recalled && borrowed_by(*peer) <= CreditBudget::largest_loan,
              "a loan is within its limits");
    invariant(peer->loan.is_linked() == (borrowed_by(*peer) != 0 && peer->loan.recalled == 0),
              "every loan can be recalled, once");
    if (&peer->budget == &budget) lent += borrowed_by(*peer);
    if (is_this_rank(*peer)) {
      invariant(peer->credit + peer->consumed + held_for_self == peer->allowance,
                "a rank's own credit is conserved");
    } else {
      out_with_peers += peer->allowance - peer->consumed;
    }
  }
  invariant(lent == budget.lent && lent <= budget.reserve, "loans come out of the reserve");
  invariant(held <= out_with_peers, "credit covers the unexpected messages");
}

}  // namespace plait
