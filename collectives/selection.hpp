// Which algorithm runs when. Nothing here needs a job, so plait-info shows the same choices.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

#include "base/settings.hpp"

namespace plait::coll {

enum class Collective : std::uint8_t {
  barrier,
  bcast,
  gather,
  gatherv,
  scatter,
  scatterv,
  allgather,
  allgatherv,
  alltoall,
  alltoallv,
  reduce,
  allreduce,
  reduce_scatter,
  scan,
  exscan,
  neighbor,
};
inline constexpr std::size_t collective_kinds = static_cast<std::size_t>(Collective::neighbor) + 1;

enum class Algorithm : std::uint8_t {
  linear,
  binomial,
  knomial,
  chain,
  recursive_doubling,
  recursive_multiplying,
  bruck,
  ring,
  pairwise,
  halving,
  scatter_allgather,
  reduce_bcast,
  allreduce,
  shared_slots,
  shared_slices,
  hierarchical,
};
inline constexpr std::size_t algorithm_kinds = static_cast<std::size_t>(Algorithm::hierarchical) + 1;

std::string_view name_of(Collective collective);
std::string_view name_of(Algorithm algorithm);
std::vector<Collective> all_collectives();
std::vector<Algorithm> algorithms_of(Collective collective);

inline bool is_shared(Algorithm algorithm) {
  return algorithm == Algorithm::shared_slots || algorithm == Algorithm::shared_slices;
}
// Whether any of its algorithms, or of those that they call, may use shared memory.
inline bool has_shared_steps(Collective collective) {
  return collective <= Collective::reduce_scatter && collective != Collective::gatherv &&
         collective != Collective::scatterv && collective != Collective::alltoallv;
}

// The most ranks that share a region.
inline constexpr int most_sharers = 1024;
// The most that one rank puts in a shared region at a time.
inline constexpr std::size_t largest_slot = std::size_t{128} << 10;

// What a choice may depend on. Every rank of a collective has the same values.
struct Criteria {
  int ranks = 1;
  int hosts = 1;
  std::size_t bytes = 0;      // of the vector, or of one rank's block
  bool shares_memory = true;  // one host, a transport with shared regions, and a call that may use them
  bool crowded = false;       // some host has more ranks than cores
  bool commutative = true;
  bool predefined = true;  // the operation; another's data cannot be cut, since ranks may type it differently
  bool even = true;        // all blocks have one size; else `bytes` is their mean
  bool hosts_in_order = true;  // the ranks of each host are consecutive
  int packages = 1;            // to which the ranks of a single host are bound
};

class Selector {
 public:
  // Throws if Settings::algorithms has a bad name.
  explicit Selector(const Settings& settings);

  // The first forced algorithm that can run wins, else the table chooses. After `hierarchical`, each level
  // chooses again: with the ranks of one host or package, and with one rank of each.
  Algorithm choose(Collective collective, const Criteria& criteria) const;
  bool is_forced(Collective collective, Algorithm algorithm) const;

 private:
  std::array<std::vector<Algorithm>, collective_kinds> forced_;
  bool reproducible_;
};

// What one rank has run, for the profile. The levels of a hierarchical collective count too.
struct Usage {
  std::array<std::array<std::uint64_t, algorithm_kinds>, collective_kinds> runs{};
  std::uint64_t setups = 0;  // maps of the hosts and shared regions, made on first use
  Duration setup_time{};
};

}  // namespace plait::coll
