#pragma once

#include "tests/sim/fabric.hpp"

namespace plait::sim {

// The address book of some consecutive ranks of a simulation. Hosts keep the simulation's numbers.
class SimBook final : public AddressBook {
 public:
  static SimBook of_all(const Fabric& fabric, int rank) { return {fabric, rank, 0, fabric.jobs}; }
  static SimBook of_job(const Fabric& fabric, int rank) {
    int first = 0;
    const JobEntry* job = fabric.jobs.data();
    for (; rank >= first + job->size; ++job) first += job->size;
    return {fabric, rank, first, {job, 1}};
  }

  int first() const { return first_; }

  int rank() const override { return rank_ - first_; }
  int size() const override { return jobs_.size() == 1 ? jobs_[0].size : int(fabric_.scenario.hosts.size()); }
  std::span<const JobEntry> jobs() const override { return jobs_; }
  int host_of(int rank) const override { return fabric_.scenario.hosts[first_ + rank]; }
  int host_count() const override { return int(fabric_.host_names.size()); }
  std::string_view host_key(int host) const override { return fabric_.host_names[host]; }
  std::string_view host_name(int rank) const override { return host_key(host_of(rank)); }
  int package_of(int rank) const override { return fabric_.packages[first_ + rank]; }
  bool is_crowded(int) const override { return fabric_.scenario.crowded; }
  bool shares_memory(int) const override { return fabric_.scenario.shared_memory; }
  std::string_view address_of(int, std::string_view transport) const override { return transport; }
  const Secret& secret() const override { return fabric_.secret; }
  bool sleepers_fence_for_all() const override { return true; }

 private:
  SimBook(const Fabric& fabric, int rank, int first, std::span<const JobEntry> jobs)
      : fabric_(fabric), rank_(rank), first_(first), jobs_(jobs) {}

  const Fabric& fabric_;
  int rank_;
  int first_;
  std::span<const JobEntry> jobs_;
};

}  // namespace plait::sim
