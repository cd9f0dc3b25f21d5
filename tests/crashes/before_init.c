// A program without handlers. With an argument it first runs itself again, as some do to raise a limit.
#include <mpi.h>
#include <unistd.h>

static int* volatile nowhere;

int main(int argc, char** argv) {
  if (argc > 1) execl("/proc/self/exe", argv[0], NULL);
  *nowhere = 1;
  MPI_Init(&argc, &argv);
  return MPI_Finalize();
}
