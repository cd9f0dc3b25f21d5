// gated_gather FOLDER ROOT [connected]: each rank writes its process id to FOLDER/waiting.RANK, and makes no
// MPI call until FOLDER/open.RANK exists. Then all send to the root, and check an allreduce. With `connected`
// they have done that once before.
#include <mpi.h>
#include <unistd.h>

#include <cstdio>
#include <filesystem>
#include <fstream>
#include <string>

namespace {

bool gathers_rightly(int rank, int size, int root) {
  int sum = rank;
  if (rank != root) MPI_Ssend(&rank, 1, MPI_INT, root, 0, MPI_COMM_WORLD);
  for (int senders = 1; rank == root && senders < size; ++senders) {
    int sender = 0;
    MPI_Recv(&sender, 1, MPI_INT, MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    sum += sender;
  }
  MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_INT, MPI_MAX, MPI_COMM_WORLD);
  return sum == size * (size - 1) / 2;
}

void wait_at_gate(const std::string& folder, const std::string& rank) {
  std::ofstream(folder + "/pid." + rank) << getpid() << '\n';
  std::filesystem::rename(folder + "/pid." + rank, folder + "/waiting." + rank);
  const std::filesystem::path gate = folder + "/open." + rank;
  while (!std::filesystem::exists(gate)) usleep(20'000);
}

}  // namespace

int main(int argc, char** argv) try {
  MPI_Init(&argc, &argv);
  int rank = 0;
  int size = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  const int root = std::stoi(argv[2]);
  if (argc > 3 && !gathers_rightly(rank, size, root)) MPI_Abort(MPI_COMM_WORLD, 1);
  wait_at_gate(argv[1], std::to_string(rank));
  if (!gathers_rightly(rank, size, root)) MPI_Abort(MPI_COMM_WORLD, 1);
  if (rank == root) std::puts("all data arrived");
  return MPI_Finalize();
} catch (const std::exception& error) {
  std::fprintf(stderr, "gated_gather: %s\n", error.what());
  return 1;
}
