/* A correct program whose messages hold padding, and land in memory that has no values yet. With an argument
 * it has a fault instead: it uses an element that it has not received. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct {
  char mark;
  double value;
} Padded;

static int rank, size;

static int wrong_in_round(int count, int unreceived) {
  Padded* out = malloc(count * sizeof *out);
  double* in = malloc((2 * count + 1) * sizeof *in);
  Padded* padded_in = (Padded*)in;
  const int bytes = count * (int)sizeof *out, next = (rank + 1) % size, previous = (rank + size - 1) % size;
  int wrong = 0;
  for (int i = 0; i < count; ++i) {
    out[i].mark = 'x';
    out[i].value = i;
  }
  MPI_Sendrecv(out, bytes, MPI_BYTE, next, 0, in, bytes, MPI_BYTE, previous, 0, MPI_COMM_WORLD,
               MPI_STATUS_IGNORE);
  for (int i = 0; i < count; ++i) wrong += padded_in[i].value != i;

  /* This has values where the first message had none. */
  for (int i = 0; i < 2 * count; ++i) in[i] = i;
  double* answer = malloc((2 * count + 1) * sizeof *answer);
  MPI_Sendrecv(in, bytes, MPI_BYTE, previous, 0, answer, bytes, MPI_BYTE, next, 0, MPI_COMM_WORLD,
               MPI_STATUS_IGNORE);
  for (int i = 0; i < 2 * count + unreceived; ++i) {
    if (answer[i] != i) ++wrong;
  }
  free(answer);
  free(in);
  free(out);
  return wrong;
}

int main(int argc, char** argv) {
  int wrong = 0, all_wrong = 0;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  for (int count = 1; count <= 1 << 15; count *= 8) wrong += wrong_in_round(count, argc > 1);
  MPI_Allreduce(&wrong, &all_wrong, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
  if (rank == 0) printf("%d wrong\n", all_wrong);
  MPI_Finalize();
  return 0;
}
