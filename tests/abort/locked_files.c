// Aborts while another thread holds a file's lock for good, as one that waits for input does.

#include <mpi.h>
#include <pthread.h>
#include <stdio.h>
#include <unistd.h>

static void* hold_input(void* unused) {
  flockfile(stdin);
  for (;;) pause();
  return unused;
}

int main(int argc, char** argv) {
  pthread_t reader;
  MPI_Init(&argc, &argv);
  pthread_create(&reader, NULL, hold_input, NULL);
  while (ftrylockfile(stdin) == 0) {
    funlockfile(stdin);
    usleep(1000);
  }
  fputs("logged", fopen("log", "w"));
  fputs("printed", stdout);
  return MPI_Abort(MPI_COMM_WORLD, 7);
}
