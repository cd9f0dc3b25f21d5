#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <vector>

#include "launcher/plan/command_line.hpp"
#include "launcher/plan/hosts/host_list.hpp"
#include "launcher/plan/machine.hpp"
#include "launcher/plan/schedulers/batch_job.hpp"

namespace plait {

// The hosts that a job may use. Every alias of mpirun's host has become one entry.
struct Allocation {
  std::vector<HostPlan> hosts;  // with no ranks yet
  int slots = 0;
  HostPool pool;
  bool has_uncounted_cores = false;

  struct Offer {
    std::size_t host = 0;  // index into `hosts`
    int slots = 0;
    std::optional<int> most_ranks;
  };
  struct Offers {
    std::vector<Offer> hosts;
    std::vector<HostList::Entry> order;  // of those; empty: each host's slots come together
  };
  std::vector<std::shared_ptr<const Offers>> offers;  // for each program
};

// Notes go to the warnings of `line`.
Allocation find_allocation(CommandLine& line, const Environment& environment, const Machine& machine,
                           const BatchJob& batch_job);

}  // namespace plait
