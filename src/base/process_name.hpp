#pragma once

#include <compare>
#include <cstdint>

namespace plait {

// The same for all who meet a job, unlike the numbers that each gives its peers.
struct JobName {
  std::uint64_t launcher = 0;  // random; jobs that one mpirun has started share it
  std::uint64_t number = 0;    // among those, from 0

  auto operator<=>(const JobName&) const = default;
};

struct ProcessName {
  JobName job;
  std::int64_t rank = 0;  // in its MPI_COMM_WORLD

  auto operator<=>(const ProcessName&) const = default;
};

}  // namespace plait
