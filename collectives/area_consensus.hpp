#pragma once

#include <array>
#include <atomic>
#include <cstdint>

#include "collectives/selection.hpp"

namespace plait::coll {

// How the ranks of a shared area agree on when its use begins and ends. It lies in the area. Each outcome is
// one atomic word, so all ranks get the same, even those whose calls are aborted, and none waits for another.
class AreaConsensus {
 public:
  // The area opens if all ranks join before any has settled.
  void join(int rank) {
    has_joined_[rank] = true;
    ++joined_;
  }
  bool has_joined(int rank) const { return has_joined_[rank]; }
  bool is_settled(int ranks) const { return joined_ >= ranks; }
  // Gives whether it is open.
  bool settle(int ranks) {
    int joined = joined_;
    while (joined != ranks && !joined_.compare_exchange_weak(joined, joined | called_off)) {
    }
    return joined == ranks;
  }

  // It closes once all ranks are parked after the same step. A rank that is parked begins no step.
  // Gives how many are parked now, or 0 if this one could not, since the others are at another step.
  int park(std::uint64_t step) {
    const std::uint64_t place = step << count_bits;
    std::uint64_t word = parked_;
    do {
      if (count_in(word) != 0 && word - count_in(word) != place) return 0;
    } while (!parked_.compare_exchange_weak(word, place + count_in(word) + 1));
    return count_in(word) + 1;
  }
  // False if it has closed.
  bool unpark(int ranks) {
    std::uint64_t word = parked_;
    while (count_in(word) != ranks && !parked_.compare_exchange_weak(word, word - 1)) {
    }
    return count_in(word) != ranks;
  }
  bool is_closed(int ranks) const { return count_in(parked_) == ranks; }

 private:
  static constexpr int count_bits = 11;
  static constexpr int called_off = 1 << count_bits;
  static_assert(most_sharers < called_off);

  static int count_in(std::uint64_t word) { return static_cast<int>(word % (1 << count_bits)); }

  std::atomic<int> joined_;
  std::atomic<std::uint64_t> parked_;  // the step, and below it the count
  std::array<std::atomic<bool>, most_sharers> has_joined_;
};

}  // namespace plait::coll
