#pragma once

#include <algorithm>
#include <cstdint>

namespace plait {

// Divides the memory in which a rank keeps unexpected messages. In a large job an even share is too small for
// a medium message, but only a few peers send any. So a part is held back, and given to those that need it.
class CreditBudget {
 public:
  static constexpr std::int64_t grant = 128 << 10;

  explicit CreditBudget(int ranks)
      : reserve_(total / ranks < 2 * grant ? total / 4 : 0),
        share_(std::min((total - reserve_) / ranks, largest_share)) {}

  // What each peer starts with.
  std::int64_t share() const { return share_; }

  bool take_grant() {
    if (reserve_ < grant) return false;
    reserve_ -= grant;
    return true;
  }

 private:
  static constexpr std::int64_t total = 56 << 20;  // the rest of 64 MiB is the allocator's slack
  static constexpr std::int64_t largest_share = 16 << 20;

  std::int64_t reserve_;
  std::int64_t share_;
};

}  // namespace plait
