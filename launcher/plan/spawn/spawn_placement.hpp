#pragma once

// How many ranks each spawned program gets, and on which hosts.

#include <span>

#include "launcher/plan/hosts/host_pool.hpp"

namespace plait {

struct SpawnDemand {
  struct Candidate {
    std::size_t host = 0;  // index into the pool
    int listed = 0;        // its slots in the program's own list of hosts; 0: there is no such list
    bool is_counted = false;
  };

  std::span<const int> counts;  // as in SpawnWish
  std::vector<Candidate> candidates;
  bool by_node = false;
  bool may_oversubscribe = true;
};

struct SlotUse {
  int ranks = 0;
  int lasting = 0;  // of those. The rest are other spawned jobs, which may be about to exit.
};

// For each program, the host of each rank. A program whose count is open takes the free slots, and more only
// if it needs them, if nobody has stated the slots, or if the universe has `spare_slots` beyond them. Throws
// if the ranks may not fit.
std::vector<std::vector<std::size_t>> place_spawn(std::span<const SpawnDemand> demands, const HostPool& pool,
                                                  std::vector<SlotUse> uses, int spare_slots);

}  // namespace plait
