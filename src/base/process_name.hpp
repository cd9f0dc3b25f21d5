#pragma once

#include <compare>
#include <cstdint>
#include <string>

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

// As a rank of `own_job` would say it: "rank 3", or "rank 0 of job 2".
std::string title_of_process(const ProcessName& name, const JobName& own_job);

}  // namespace plait
