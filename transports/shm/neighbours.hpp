#pragma once

#include <atomic>
#include <optional>
#include <vector>

#include "base/host_memory.hpp"
#include "plait/transport.hpp"
#include "transports/shm/ring.hpp"

namespace plait::shm {

// Tells a rank that a ring which it does not poll has news.
struct Doorbell {
  alignas(2 * cache_line) std::atomic<std::uint64_t> rung;  // the bits of those that have news
  alignas(2 * cache_line) std::atomic<bool> sleeps;         // whoever clears it wakes the rank
};

// The ranks of this host, this one included, and their doorbells. A host with few ranks needs none, and the
// system may keep a rank from those of the others.
class Neighbours {
 public:
  explicit Neighbours(const TransportHost& host);

  // For this rank's address. May be null.
  const HostMemory* doorbell_memory() const { return memory_ ? &*memory_ : nullptr; }

  // After the exchange of addresses, and before all that follows.
  void learn();

  std::size_t count() const { return count_; }
  // From 0, in the order of the ranks.
  std::size_t place_of(int rank) const { return places_[rank - first_rank_]; }
  // Null unless this rank has the host's doorbells.
  Doorbell* doorbell_of(int rank) const;
  // With which a rank rings. Several may share one.
  std::uint64_t bit_of(int rank) const { return std::uint64_t{1} << (place_of(rank) % 64); }

 private:
  const TransportHost& host_;
  std::optional<HostMemory> memory_;
  int first_rank_ = 0;
  std::size_t count_ = 0;
  std::vector<std::uint32_t> places_;  // by rank, from the first on
};

}  // namespace plait::shm
