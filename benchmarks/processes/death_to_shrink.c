// death_to_shrink FILE: the last rank of a job on one host kills itself, while the others wait for its
// message. Prints the time from then until the last of them has a communicator without it. The moment of
// death passes through FILE.
#include <fcntl.h>
#include <mpi.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>
#ifdef OPEN_MPI
#include <mpi-ext.h>
#endif

// MPI_Wtime may start from another moment in each rank.
static double milliseconds_now(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

static void require(bool holds, const char* problem) {
  if (holds) return;
  fprintf(stderr, "death_to_shrink: %s\n", problem);
  exit(EXIT_FAILURE);
}

static void die(int file) {
  usleep(20000);  // by then the others are waiting
  const double death = milliseconds_now();
  require(pwrite(file, &death, sizeof death, 0) == sizeof death, "cannot write the file");
  raise(SIGKILL);
}

int main(int argc, char** argv) {
  MPI_Comm all, survivors;
  int rank, size, living, nothing;
  MPI_Init(&argc, &argv);
  MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
  MPI_Comm_dup(MPI_COMM_WORLD, &all);
  MPI_Comm_rank(all, &rank);
  MPI_Comm_size(all, &size);
  const int file = argc == 2 ? open(argv[1], O_RDWR | O_CREAT, 0600) : -1;
  require(file >= 0, "name a file that can be written");
  MPI_Barrier(all);
  if (rank == size - 1) die(file);

  require(MPI_Recv(&nothing, 1, MPI_INT, size - 1, 0, all, MPI_STATUS_IGNORE) != MPI_SUCCESS,
          "the dead rank sent");
  MPIX_Comm_revoke(all);
  require(MPIX_Comm_shrink(all, &survivors) == MPI_SUCCESS, "cannot shrink");
  double shrunk = milliseconds_now(), death;

  MPI_Comm_size(survivors, &living);
  require(living == size - 1, "the new communicator has the wrong size");
  require(MPI_Allreduce(MPI_IN_PLACE, &shrunk, 1, MPI_DOUBLE, MPI_MAX, survivors) == MPI_SUCCESS,
          "the new communicator does not work");
  require(pread(file, &death, sizeof death, 0) == sizeof death, "cannot read the file");
  if (rank == 0) printf("milliseconds %.3f\n", shrunk - death);
  fflush(stdout);
  MPI_Finalize();
  return 0;
}
