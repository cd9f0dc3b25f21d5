#pragma once

#include <algorithm>
#include <cstdint>

#include "base/intrusive_list.hpp"
#include "engine/message.hpp"

namespace plait {

struct Peer;

// What is known of a peer's use of credit beyond its share. The amount is part of its allowance.
struct Loan : ListHook<> {
  explicit Loan(Peer& of) : borrower(of) {}

  Peer& borrower;
  std::int64_t recalled = 0;          // until the borrower answers
  std::uint64_t last_used = 0;        // on the budget's clock
  std::int64_t consumed_by_then = 0;  // if Peer::consumed differs, it was used since
  std::uint64_t last_refused = 0;
  std::uint32_t refusals = 0;
};

// Divides the memory in which a rank keeps unexpected messages. In a large job an even share is too small for
// a medium message, but only a few peers send any at a time. So a quarter is held back, and lent to those.
// Holding back more would break programs that have come to rely on their share.
struct CreditBudget {
  static constexpr std::int64_t total = 56 << 20;  // the rest of 64 MiB is the allocator's slack
  static constexpr std::int64_t largest_share = 16 << 20;
  static constexpr std::int64_t largest_loan = 128 << 10;
  static constexpr std::int64_t cost_of_record = sizeof(Message) + 32;
  // A message that fits its record takes no more memory than its request to send would, so any job affords
  // one.
  static constexpr std::int64_t least_share = cost_of_record + sizeof Message::small_payload;

  explicit CreditBudget(int ranks)
      : reserve(total / ranks < 2 * largest_loan ? total / 4 : 0),
        share(std::clamp((total - reserve) / ranks, least_share, largest_share)) {}

  const std::int64_t reserve;
  const std::int64_t share;  // what each peer starts with, and never loses
  std::int64_t lent = 0;
  IntrusiveList<Loan> loans;  // those that may be recalled, the longest unused first
  std::uint64_t clock = 0;    // counts uses and refusals
};

}  // namespace plait
