/* Stands in for a program of Intel's Fortran compiler, which sends an array of three integers. */
#include <mpi.h>

void mpi_send_f08ts_(void* buf, int* count, int* datatype, int* dest, int* tag, int* comm, int* ierror);

int main(void) {
  int data[3] = {0}, count = 3, datatype = MPI_INT, dest = MPI_PROC_NULL, tag = 0, comm = MPI_COMM_WORLD;
  /* The address, the element's size, an offset, flags, the rank, a reserved word; extent, stride, lower
   * bound. */
  long descriptor[] = {(long)data, 4, 0, 0x40000007, 1, 0, 3, 4, 1};
  MPI_Init(0, 0);
  mpi_send_f08ts_(descriptor, &count, &datatype, &dest, &tag, &comm, 0);
  return MPI_Finalize();
}
