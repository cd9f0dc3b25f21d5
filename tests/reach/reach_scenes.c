/* Ranks and their descendants. Each process that starts MPI prints its role and the size of its job. */

#include <mpi.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "../harness/scenes.h"

static const char* program;

static void require(int holds, const char* what) {
  if (holds) return;
  fprintf(stderr, "cannot %s\n", what);
  exit(EXIT_FAILURE);
}

static void start_as(const char* role) {
  int one = 1, size = 0;
  MPI_Init(NULL, NULL);
  MPI_Allreduce(&one, &size, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
  printf("%s in a job of %d\n", role, size);
  fflush(stdout);
}

static void await_child(void) {
  int status = 0;
  require(wait(&status) > 0 && status == 0, "see a child succeed");
}

static void rank(void) { start_as("rank"); }
static void worker(void) { start_as("worker"); }

/* The second worker has another socket under the number in PMI_FD. */
static void workers(void) {
  int pair[2];
  start_as("rank");
  require(socketpair(AF_UNIX, SOCK_STREAM, 0, pair) == 0, "make sockets");
  for (int count = 0; count < 2; ++count) {
    if (fork() == 0) {
      const char* number = getenv("PMI_FD");
      if (count == 1 && number != NULL) dup2(pair[0], (int)strtol(number, NULL, 10));
      execlp(program, program, "worker", NULL);
      _exit(EXIT_FAILURE);
    }
    await_child();
  }
  MPI_Barrier(MPI_COMM_WORLD);
}

/* This worker has the rank's own socket. */
static void early_fork(void) {
  int go[2];
  char byte = 0;
  require(pipe(go) == 0, "make a pipe");
  if (fork() == 0) {
    require(read(go[0], &byte, 1) == 1, "read");
    start_as("worker");
    return;
  }
  start_as("rank");
  require(write(go[1], &byte, 1) == 1, "write");
  await_child();
  MPI_Barrier(MPI_COMM_WORLD);
}

/* The last rank is late, and must not see what the first sends after the constructor. */
static void late_to_graph(void) {
  int me = 0, size = 0, has_come = 0;
  MPI_Comm graph;
  start_as("rank");
  MPI_Comm_rank(MPI_COMM_WORLD, &me);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  for (int look = 0; me == size - 1 && look < 100; ++look) {
    usleep(2000);
    MPI_Iprobe(0, 0, MPI_COMM_WORLD, &has_come, MPI_STATUS_IGNORE);
    require(!has_come, "hold the others back");
  }
  MPI_Dist_graph_create_adjacent(MPI_COMM_WORLD, 0, NULL, MPI_UNWEIGHTED, 0, NULL, MPI_UNWEIGHTED,
                                 MPI_INFO_NULL, 0, &graph);
  if (me == 0) MPI_Send(NULL, 0, MPI_INT, size - 1, 0, MPI_COMM_WORLD);
  if (me == size - 1) MPI_Recv(NULL, 0, MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  MPI_Comm_free(&graph);
}

int main(int count, char** words) {
  static const Scene scenes[] = {SCENE(rank), SCENE(worker), SCENE(workers), SCENE(early_fork),
                                 SCENE(late_to_graph)};
  program = words[0];
  SCENE_NAMED(count > 1 ? words[1] : NULL, scenes)();
  return MPI_Finalize();
}
