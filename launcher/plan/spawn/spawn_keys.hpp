#pragma once

// What the info keys of one spawned program ask for.

#include "base/service_messages.hpp"
#include "launcher/job_plan.hpp"
#include "launcher/plan/hosts/host_list.hpp"

namespace plait {

struct SpawnWish {
  Program program;
  std::vector<int> counts;  // the numbers of ranks that will do, rising; never empty
  HostList hosts;           // the only ones to use; empty: any
  HostList added_hosts;     // to the pool, for later spawns too
  bool by_node = false;
  std::optional<bool> oversubscribes;
};

// `base` has what the program inherits, and `directory` is the spawner's. Keys that place ranks and cannot be
// honoured get a note. Throws on a value that it cannot read.
SpawnWish read_spawn_keys(const SpawnedProgram& asked, Program base, const std::string& directory,
                          std::vector<std::string>& notes);

}  // namespace plait
