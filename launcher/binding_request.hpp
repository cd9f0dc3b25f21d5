#pragma once

// What the user asks of a host's cores. Each daemon answers it for its own host.

#include <cstdint>
#include <limits>
#include <vector>

namespace plait {

// Such as the 2-5 in a list of CPUs.
struct CpuRange {
  enum class Numbering : std::uint8_t {
    kernel,        // hardware threads, as taskset numbers them
    kernel_cores,  // the whole cores of those
    logical,       // cores as hwloc numbers them, or hardware threads if those count as cores
  };
  static constexpr int to_the_end = std::numeric_limits<int>::max();

  Numbering numbering = Numbering::kernel;
  int first = 0;
  int last = 0;
  int socket = -1;  // the numbers start from 0 on this socket; -1: on the host

  bool operator==(const CpuRange&) const = default;
};

using CpuList = std::vector<CpuRange>;

struct BindingRequest {
  // From the smallest part of a host to the largest.
  enum class Level : std::uint8_t { automatic, none, hwthread, core, l2cache, l3cache, numa, socket };

  Level bind_to = Level::automatic;
  Level map_by = Level::automatic;  // the parts that a host's ranks take in turn; none: next to each other
  // Renumbers a host's ranks: in turn over caches or larger parts, or else in the order of their cores.
  // none: over the parts of `map_by`.
  Level rank_by = Level::automatic;
  int ranks_per_part = 0;  // ppr:N: so many ranks take one part, before the next gets any
  int parts_per_turn = 1;  // Hydra's -map-by core:N
  int parts_per_rank = 1;  // Hydra's -bind-to socket:N

  int cores_per_rank = 0;          // PE=n; 0: not given
  int threads_per_rank = 0;        // OMP_NUM_THREADS: a wish for as many cores. 0: not known
  bool threads_are_cores = false;  // --use-hwthread-cpus
  bool in_kernel_order = false;    // hardware threads go by their numbers, not neighbours together
  bool spreads_pairs = false;      // two ranks go to different NUMA domains, as more always do
  bool shares_equally = false;     // the ranks divide the whole host

  CpuList allowed;  // --cpu-set; empty: all
  CpuList excluded;
  bool takes_allowed_in_order = false;  // a rank for each entry
  std::vector<CpuList> pinned;          // by a rank's place on its host, starting again after the last

  int gpus_per_rank = 0;  // 0: every rank sees all of its host's allotment
  bool report = false;    // --report-bindings
};

}  // namespace plait
