// Never names a session, and runs no exit handler. Its launcher must hear of its end all the same.
#include <mpi.h>
#include <unistd.h>

int main(void) {
  MPI_Init(NULL, NULL);
  MPI_Finalize();
  _exit(0);
}
