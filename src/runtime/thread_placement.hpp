#pragma once

#include <functional>
#include <optional>
#include <thread>

#include "base/cpu_quota.hpp"
#include "runtime/cpu_set.hpp"

namespace plait {

// How many helper threads a rank may have, and on which processors they run. They stay inside the rank's CPU
// mask, unless that is the one that Plait's mpirun set.
class ThreadPlacement {
 public:
  // `host_cpus` lists all that the job may use here, and `claimed_cpus` the rank's own core if it may run on
  // idle ones too. `threads` is PLAIT_PROGRESS_THREADS.
  ThreadPlacement(const std::string& host_cpus, const std::string& claimed_cpus, std::optional<int> threads);

  const CpuSet& own_cpus() const { return own_cpus_; }
  // How many ranks this host has, all processors to which one is bound, and the CPU quota that they share.
  void learn_neighbours(int ranks, const CpuSet& their_cpus, double quota);

  // Whether the host's ranks would run out of CPU quota if they never slept.
  bool is_short_of_quota() const { return is_short_of_quota_; }
  int bulk_threads() const;
  // With all signals blocked, on the spare processors nearest to this rank. Throws if it cannot start.
  std::thread start(std::function<void()> body) const;

 private:
  const std::optional<int> threads_;
  const CpuSet own_cpus_;
  const CpuSet allowed_cpus_;  // for helper threads
  CpuSet spare_cpus_;          // those of them to which no rank is bound
  int ranks_on_host_ = 0;
  double quota_ = no_cpu_quota;
  bool is_short_of_quota_ = false;
};

}  // namespace plait
