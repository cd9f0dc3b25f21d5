// Preloaded into plait-bench, this plays a library that has no MPI-IO.

#include <mpi.h>

int MPI_File_open(MPI_Comm comm, const char* name, int mode, MPI_Info info, MPI_File* file) {
  (void)name, (void)mode, (void)info;
  *file = MPI_FILE_NULL;
  MPI_Comm_call_errhandler(comm, MPI_ERR_UNSUPPORTED_OPERATION);
  return MPI_ERR_UNSUPPORTED_OPERATION;
}
