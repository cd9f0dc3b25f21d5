#pragma once

#include <span>
#include <vector>

#include "launcher/plan/cores/topology.hpp"

namespace plait {

// Mapping within a host: the core, cache, NUMA domain or socket in which each rank would like to be.
class Homes {
 public:
  // `bound` is the level that the ranks will be bound to.
  Homes(std::span<const Cpu> cpus, int ranks, const BindingRequest& request, BindingRequest::Level bound);

  const CpuSet& of(int rank) const { return parts_[part_of_rank_[rank]]; }
  bool holds(int rank, const Cpu& cpu) const {
    return level_ <= bound_ || cpu.at(level_) == of(rank).front().at(level_);
  }

 private:
  void deal_in_blocks(int ranks, const std::vector<int>& sizes);
  void deal_in_turn(int ranks, const std::vector<int>& sizes, int size_of_rank);

  BindingRequest::Level bound_;
  BindingRequest::Level level_;
  std::vector<CpuSet> parts_;
  std::vector<std::size_t> part_of_rank_;
};

}  // namespace plait
