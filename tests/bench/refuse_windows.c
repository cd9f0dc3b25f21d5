// Preloaded into plait-bench, this plays a library that has no one-sided communication.

#include <mpi.h>

static int refuse(MPI_Comm comm, MPI_Win* window) {
  *window = MPI_WIN_NULL;
  MPI_Comm_call_errhandler(comm, MPI_ERR_UNSUPPORTED_OPERATION);
  return MPI_ERR_UNSUPPORTED_OPERATION;
}

int MPI_Win_allocate(MPI_Aint size, int unit, MPI_Info info, MPI_Comm comm, void* base, MPI_Win* window) {
  (void)size, (void)unit, (void)info, (void)base;
  return refuse(comm, window);
}

int MPI_Win_create(void* base, MPI_Aint size, int unit, MPI_Info info, MPI_Comm comm, MPI_Win* window) {
  (void)base, (void)size, (void)unit, (void)info;
  return refuse(comm, window);
}
