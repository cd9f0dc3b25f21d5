#pragma once

#include <algorithm>
#include <cstdint>
#include <deque>

#include "datatype/buffer.hpp"

namespace plait::io {

// The locks on ranges of one file, for atomic mode. A claim waits only for older ones, so none starves.
class RangeLocks {
 public:
  struct Claim {
    int peer;
    std::uint64_t ticket;
    Bounds range;
    bool is_exclusive;
    std::size_t blockers = 0;  // older claims in its way
  };

  // Both call grant(claim) for each claim that need wait no longer.

  template <class Grant>
  void add(Claim claim, const Grant& grant) {
    claim.blockers =
        std::ranges::count_if(claims_, [&](const Claim& older) { return conflict(older, claim); });
    claims_.push_back(claim);
    if (claim.blockers == 0) grant(claim);
  }

  template <class Predicate, class Grant>
  void remove_if(const Predicate& is_given_up, const Grant& grant) {
    for (auto next = claims_.begin();
         (next = std::find_if(next, claims_.end(), is_given_up)) != claims_.end();) {
      const Claim gone = *next;
      next = claims_.erase(next);
      for (auto younger = next; younger != claims_.end(); ++younger) {
        if (younger->blockers == 0 || !conflict(gone, *younger)) continue;
        if (--younger->blockers == 0) grant(*younger);
      }
    }
  }

 private:
  static bool conflict(const Claim& a, const Claim& b) {
    return (a.is_exclusive || b.is_exclusive) && a.range.lower < b.range.upper &&
           b.range.lower < a.range.upper;
  }

  std::deque<Claim> claims_;
};

}  // namespace plait::io
