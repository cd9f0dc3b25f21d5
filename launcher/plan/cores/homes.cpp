#include "launcher/plan/cores/homes.hpp"

#include <algorithm>
#include <numeric>

#include "launcher/plan/hosts/mapping.hpp"

namespace plait {
namespace {

// By default more than two ranks are spread out, so that they use all the memory channels.
Level home_level(int ranks, const BindingRequest& request, Level bound) {
  if (request.map_by == Level::none && is_domain(bound)) return Level::core;
  if (request.map_by != Level::automatic) return request.map_by;
  if (is_domain(bound)) return bound;
  return ranks > 2 || request.spreads_pairs || request.shares_equally ? Level::numa : Level::none;
}

}  // namespace

Homes::Homes(std::span<const Cpu> cpus, int ranks, const BindingRequest& request, Level bound)
    : bound_(bound), level_(home_level(ranks, request, bound)), parts_(group_by(cpus, level_)) {
  std::vector<int> sizes;
  sizes.reserve(parts_.size());
  for (const CpuSet& part : parts_) {
    sizes.push_back(static_cast<int>(group_by(part, bound == Level::hwthread ? bound : Level::core).size()));
  }
  if (request.map_by == Level::automatic) {
    deal_in_blocks(ranks, sizes);
  } else if (request.ranks_per_part == 0) {
    deal_in_turn(ranks, sizes,
                 request.cores_per_rank > 0 ? request.cores_per_rank : std::max(1, request.threads_per_rank));
  } else {
    for (int rank = 0; rank < ranks; ++rank)
      part_of_rank_.push_back(rank / request.ranks_per_part % parts_.size());
  }
}

// Each part gets ranks in proportion to its size.
void Homes::deal_in_blocks(int ranks, const std::vector<int>& sizes) {
  std::vector<int> ends(sizes.size());
  std::partial_sum(sizes.begin(), sizes.end(), ends.begin());
  for (std::int64_t rank = 0; rank < ranks; ++rank) {
    part_of_rank_.push_back(std::ranges::upper_bound(ends, rank * ends.back() / ranks) - ends.begin());
  }
}

// A part that is full misses its turns, until all are.
void Homes::deal_in_turn(int ranks, const std::vector<int>& sizes, int size_of_rank) {
  const int rounds = std::max(1, std::ranges::max(sizes) / size_of_rank);
  for (int round = 0; std::ssize(part_of_rank_) < ranks; round = (round + 1) % rounds) {
    for (std::size_t part = 0; part < sizes.size(); ++part) {
      if (round < sizes[part] / size_of_rank || std::ranges::max(sizes) < size_of_rank)
        part_of_rank_.push_back(part);
    }
  }
}

}  // namespace plait
