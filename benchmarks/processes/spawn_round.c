// One rank spawns another, meets it in a barrier, and disconnects. Prints the time of each of a few such
// rounds.
#include <mpi.h>
#include <stdio.h>

enum { rounds = 5 };

static void meet_and_part(MPI_Comm other) {
  MPI_Barrier(other);
  MPI_Comm_disconnect(&other);
}

int main(int argc, char** argv) {
  MPI_Comm parent, child;
  MPI_Init(&argc, &argv);
  MPI_Comm_get_parent(&parent);
  if (parent != MPI_COMM_NULL) meet_and_part(parent);
  for (int round = 0; parent == MPI_COMM_NULL && round < rounds; ++round) {
    const double start = MPI_Wtime();
    MPI_Comm_spawn(argv[0], MPI_ARGV_NULL, 1, MPI_INFO_NULL, 0, MPI_COMM_SELF, &child, MPI_ERRCODES_IGNORE);
    meet_and_part(child);
    printf("milliseconds %.3f\n", (MPI_Wtime() - start) * 1e3);
    fflush(stdout);
  }
  MPI_Finalize();
  return 0;
}
