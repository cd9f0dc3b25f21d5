// Rank 1 waits 200 times for a millisecond, and prints how often it went to sleep.

#include <mpi.h>
#include <stdio.h>
#include <sys/resource.h>
#include <time.h>

static long sleeps(void) {
  struct rusage usage;
  getrusage(RUSAGE_SELF, &usage);
  return usage.ru_nvcsw;
}

int main(int argc, char** argv) {
  int rank = 0;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  const long before = sleeps();
  for (int round = 0; round < 200; ++round) {
    if (rank == 0) nanosleep(&(struct timespec){.tv_nsec = 1000000}, NULL);
    MPI_Barrier(MPI_COMM_WORLD);
  }
  if (rank == 1) printf("%ld\n", sleeps() - before);
  return MPI_Finalize();
}
