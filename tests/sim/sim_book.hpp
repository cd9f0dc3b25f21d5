#pragma once

#include <algorithm>

#include "tests/sim/fabric.hpp"

namespace plait::sim {

// The address book of some consecutive ranks of a simulation. Hosts keep the simulation's numbers.
class SimBook final : public AddressBook {
 public:
  static SimBook of_all(const Fabric& fabric, int rank) {
    return {fabric, rank, 0, int(fabric.names.size())};
  }
  static SimBook of_job(const Fabric& fabric, int rank) {
    const ProcessName& name = fabric.names[rank];
    return {fabric, rank, rank - int(name.rank), fabric.job_sizes[name.job.number]};
  }

  int first() const { return first_; }

  int rank() const override { return rank_ - first_; }
  int size() const override { return size_; }
  int host_of(int rank) const override { return fabric_.scenario.hosts[first_ + rank]; }
  int host_count() const override { return int(fabric_.host_names.size()); }
  std::string_view host_key(int host) const override { return fabric_.host_names[host]; }
  std::string_view host_name(int rank) const override { return host_key(host_of(rank)); }
  int package_of(int rank) const override { return fabric_.packages[first_ + rank]; }
  bool is_crowded(int) const override { return fabric_.scenario.crowded; }
  bool shares_memory(int) const override { return fabric_.scenario.shared_memory; }
  std::string_view address_of(int, std::string_view transport) const override { return transport; }
  const Secret& secret() const override { return fabric_.secret; }
  ProcessName name_of(int rank) const override { return fabric_.names[first_ + rank]; }
  std::optional<int> rank_named(const ProcessName& name) const override {
    const int rank = int(std::ranges::lower_bound(fabric_.names, name) - fabric_.names.begin()) - first_;
    return rank >= 0 && rank < size_ && name_of(rank) == name ? std::optional(rank) : std::nullopt;
  }
  bool sleepers_fence_for_all() const override { return true; }

 private:
  SimBook(const Fabric& fabric, int rank, int first, int size)
      : fabric_(fabric), rank_(rank), first_(first), size_(size) {}

  const Fabric& fabric_;
  int rank_;
  int first_;
  int size_;
};

}  // namespace plait::sim
