#pragma once

#include <algorithm>
#include <cstdint>
#include <list>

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
    bool is_granted = false;
  };

  void add(const Claim& claim) { claims_.push_back(claim); }
  template <class Predicate>
  void remove_if(const Predicate& is_given_up) {
    claims_.remove_if(is_given_up);
  }

  // Calls tell(claim) for each that need wait no longer.
  template <class Tell>
  void grant(const Tell& tell) {
    for (auto claim = claims_.begin(); claim != claims_.end(); ++claim) {
      const auto is_in_the_way = [&](const Claim& older) { return conflict(older, *claim); };
      if (claim->is_granted || std::any_of(claims_.begin(), claim, is_in_the_way)) continue;
      claim->is_granted = true;
      tell(*claim);
    }
  }

 private:
  static bool conflict(const Claim& a, const Claim& b) {
    return (a.is_exclusive || b.is_exclusive) && a.range.lower < b.range.upper &&
           b.range.lower < a.range.upper;
  }

  std::list<Claim> claims_;
};

}  // namespace plait::io
