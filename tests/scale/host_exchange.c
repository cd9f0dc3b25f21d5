// Every rank sends to every other, and then all use a collective and a shared window.
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

static void require(int condition) {
  if (!condition) MPI_Abort(MPI_COMM_WORLD, 3);
}

int main(int argc, char** argv) {
  int rank = 0;
  int size = 0;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);

  int* out = calloc(size, sizeof(int));
  int* in = calloc(size, sizeof(int));
  MPI_Request* requests = calloc(2 * (size_t)size, sizeof(MPI_Request));
  for (int peer = 0; peer < size; ++peer) {
    out[peer] = rank * size + peer;
    MPI_Irecv(&in[peer], 1, MPI_INT, peer, 0, MPI_COMM_WORLD, &requests[peer]);
    MPI_Isend(&out[peer], 1, MPI_INT, peer, 0, MPI_COMM_WORLD, &requests[size + peer]);
  }
  MPI_Waitall(2 * size, requests, MPI_STATUSES_IGNORE);
  for (int peer = 0; peer < size; ++peer) require(in[peer] == peer * size + rank);

  MPI_Alltoall(MPI_IN_PLACE, 1, MPI_INT, in, 1, MPI_INT, MPI_COMM_WORLD);
  for (int peer = 0; peer < size; ++peer) require(in[peer] == out[peer]);

  int* own = NULL;
  MPI_Win window;
  MPI_Win_allocate_shared(sizeof(int), sizeof(int), MPI_INFO_NULL, MPI_COMM_WORLD, &own, &window);
  *own = rank;
  MPI_Win_fence(0, window);
  require(own[-rank + size - 1] == size - 1);
  MPI_Win_free(&window);

  if (rank == 0) printf("%d ranks have exchanged\n", size);
  free(requests);
  free(in);
  free(out);
  MPI_Finalize();
}
