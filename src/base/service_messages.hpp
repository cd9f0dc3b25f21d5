// What a rank and Plait's mpirun say to each other beside PMI: requests to spawn, and news of deaths.
#pragma once

#include <string>
#include <vector>

#include "base/environment.hpp"
#include "base/process_name.hpp"

namespace plait {

struct SpawnedProgram {
  std::vector<std::string> arguments;  // the first names the program
  int most_ranks = 0;
  Environment info;  // the keys as the program gave them
};

struct SpawnRequest {
  std::vector<SpawnedProgram> programs;
  std::string parent_port;  // at which the new job connects, in MPI_Init
};

struct SpawnNews {
  std::vector<int> ranks_started;  // of each program
  std::string failure;             // if it is not empty, the new job is over, and the rest goes on
};

struct Death {
  ProcessName process;
  std::string cause;  // such as "rank 2 on node7 was killed by signal 9 (Killed)"
};

}  // namespace plait
