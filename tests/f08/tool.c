/* A profiling tool in C. It also wraps one call in Fortran, as tools that serve both languages do. */
#include <mpi.h>
#include <stdio.h>

static int barriers, broadcasts, exchanges, keys, helpers;

void pmpi_barrier_(MPI_Fint* comm, MPI_Fint* ierror);
void mpi_barrier_(MPI_Fint* comm, MPI_Fint* ierror) {
  ++barriers;
  pmpi_barrier_(comm, ierror);
}

int MPI_Barrier(MPI_Comm comm) {
  ++barriers;
  return PMPI_Barrier(comm);
}

int MPI_Bcast(void* buffer, int count, MPI_Datatype datatype, int root, MPI_Comm comm) {
  ++broadcasts;
  return PMPI_Bcast(buffer, count, datatype, root, comm);
}

/* Its Fortran wrapper asks for the communicator's size. */
int MPI_Alltoallw(const void* sendbuf, const int sendcounts[], const int sdispls[],
                  const MPI_Datatype sendtypes[], void* recvbuf, const int recvcounts[], const int rdispls[],
                  const MPI_Datatype recvtypes[], MPI_Comm comm) {
  ++exchanges;
  return PMPI_Alltoallw(sendbuf, sendcounts, sdispls, sendtypes, recvbuf, recvcounts, rdispls, recvtypes,
                        comm);
}

int MPI_Comm_size(MPI_Comm comm, int* size) {
  ++helpers;
  return PMPI_Comm_size(comm, size);
}

/* Its Fortran wrapper is written by hand. */
int MPI_Comm_create_keyval(MPI_Comm_copy_attr_function* copy, MPI_Comm_delete_attr_function* remove,
                           int* keyval, void* state) {
  ++keys;
  return PMPI_Comm_create_keyval(copy, remove, keyval, state);
}

int MPI_Finalize(void) {
  printf("%d barriers, %d broadcasts, %d exchanges, %d keys, %d helpers\n", barriers, broadcasts, exchanges,
         keys, helpers);
  return PMPI_Finalize();
}
