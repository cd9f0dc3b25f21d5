#pragma once

#include <cstdint>

namespace plait {

// Travels to the daemons as raw bytes, so it must stay trivially copyable.
struct BindingRequest {
  enum class Level : std::uint8_t { automatic, none, hwthread, core, numa, socket };

  Level bind_to = Level::automatic;
  Level map_by = Level::automatic;  // the objects that consecutive ranks of a host take in turn
  int cores_per_rank = 0;           // PE=n; 0: not given
  int threads_per_rank = 0;         // OMP_NUM_THREADS: a wish for as many cores. 0: not known
  bool threads_are_cores = false;   // --use-hwthread-cpus
  int gpus_per_rank = 0;            // 0: every rank sees all of its host's allotment
  bool report = false;              // --report-bindings
};

}  // namespace plait
