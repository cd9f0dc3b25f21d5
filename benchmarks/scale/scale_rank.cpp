// The real ranks of a simulated job. Rank 0 exchanges messages with up to 100 of them, and prints what it and
// its daemon cost.
#include <mpi.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <vector>

#include "benchmarks/scale/process_costs.hpp"

namespace {

constexpr int medium = 15 << 10;

// The first medium message earns the credit with which the others go eagerly.
void exchange_with(int peer, int rank) {
  for (const int count : {2, medium, medium, medium, medium, medium, 256 << 10}) {
    std::vector<int> out(count, rank), in(count);
    MPI_Sendrecv(out.data(), count, MPI_INT, peer, 0, in.data(), count, MPI_INT, peer, 0, MPI_COMM_WORLD,
                 MPI_STATUS_IGNORE);
    if (std::ranges::count(in, peer) != count) MPI_Abort(MPI_COMM_WORLD, 3);
  }
}

// With no frames the other way, acknowledgments are rare, and the sender keeps most.
void stream(int from, int to, int rank) {
  std::vector<int> data(medium);
  for (int message = 0; message < 20; ++message) {
    if (rank == from) MPI_Send(data.data(), medium, MPI_INT, to, 0, MPI_COMM_WORLD);
    if (rank == to) MPI_Recv(data.data(), medium, MPI_INT, from, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  }
}

double processor_milliseconds() {
  timespec time{};
  clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &time);
  return double(time.tv_sec) * 1e3 + double(time.tv_nsec) / 1e6;
}

}  // namespace

int main(int argc, char** argv) try {
  const double start = processor_milliseconds();
  MPI_Init(&argc, &argv);
  const double init_time = processor_milliseconds() - start;
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  const int peers = std::min(100, std::stoi(argv[1]) - 1);
  if (rank == 0) {
    const double after_init = memory_of(getpid(), "RssAnon:");
    for (int peer = 1; peer <= peers; ++peer) exchange_with(peer, rank);
    std::printf("rank: %.1f MiB private after MPI_Init, which took %.1f ms of processor time\n", after_init,
                init_time);
    std::printf("rank: %.1f MiB private and %d descriptors after %d peers\n", memory_of(getpid(), "RssAnon:"),
                descriptors_of(getpid()), peers);
    for (int peer = 1; peer <= peers; ++peer) stream(0, peer, rank);
    std::printf("rank: %.1f MiB private after a stream to each\n", memory_of(getpid(), "RssAnon:"));
    std::printf("daemon: %.1f MiB at most, %.1f MiB now, %d descriptors\n", memory_of(getppid(), "VmHWM:"),
                memory_of(getppid(), "VmRSS:"), descriptors_of(getppid()));
  } else if (rank <= peers) {
    exchange_with(0, rank);
    stream(0, rank, rank);
  }
  MPI_Finalize();
} catch (const std::exception& error) {
  std::fprintf(stderr, "scale_rank: %s\n", error.what());
  return 1;
}
