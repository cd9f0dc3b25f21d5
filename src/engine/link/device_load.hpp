#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdint>

namespace plait {

// How many busy links of this host send through one device, to whatever host. A link that falls silent cannot
// say so. So each signs up for the HostTable's current round and the next, and then lapses.
class DeviceLoad {
 public:
  int links_in(std::uint32_t round) const {
    const Count count = counts_[round % 2];
    return count.round == round ? count.links : 0;
  }

  // A round that is over stays as it is.
  void add(std::uint32_t round, int links) {
    std::atomic<Count>& count = counts_[round % 2];
    for (Count old = count; old.round <= round;) {
      const int before = old.round == round ? old.links : 0;
      if (count.compare_exchange_weak(old, {round, std::max(before + links, 0)})) return;
    }
  }

 private:
  struct alignas(8) Count {
    std::uint32_t round;
    int links;
  };

  std::array<std::atomic<Count>, 2> counts_;
};

}  // namespace plait
