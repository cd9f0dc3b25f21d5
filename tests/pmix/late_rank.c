// late_rank init|finalize SECONDS: the last task of a job step is that late to the call.

#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static long number_in(const char* text) { return text != NULL ? strtol(text, NULL, 10) : 0; }

int main(int argc, char** argv) {
  const int is_last = number_in(getenv("SLURM_PROCID")) + 1 == number_in(getenv("SLURM_NTASKS"));
  const unsigned seconds = is_last ? (unsigned)number_in(argv[2]) : 0;
  if (strcmp(argv[1], "init") == 0) sleep(seconds);
  MPI_Init(&argc, &argv);
  if (strcmp(argv[1], "finalize") == 0) sleep(seconds);
  MPI_Finalize();
  puts("finished");
  return 0;
}
