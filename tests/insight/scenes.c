// insight_scenes NAME: a job with one known fault, for the profile or the hang report to find.
// SCENE_SCALE multiplies the time by which a rank is late.
#include <mpi.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/ptrace.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tests/harness/scenes.h"

#define WORLD MPI_COMM_WORLD
#define IGNORE MPI_STATUS_IGNORE

enum { large = 4 << 20 };
static char data[large], more_data[large];
static int rank, size;

static void send_one(int peer, int tag, MPI_Comm comm) { MPI_Send(data, 1, MPI_INT, peer, tag, comm); }
static void receive_one(int peer, int tag, MPI_Comm comm) {
  MPI_Recv(data, 1, MPI_INT, peer, tag, comm, IGNORE);
}
static void sum(void) { MPI_Allreduce(data, more_data, 1, MPI_INT, MPI_SUM, WORLD); }

static void be_late(void) {
  const char* scale = getenv("SCENE_SCALE");
  usleep(400000 * (scale != NULL ? strtoul(scale, NULL, 10) : 1));
}

static void poll_until_done(MPI_Request* request) {
  for (int done = 0; !done;) MPI_Test(request, &done, IGNORE);
}

static void transfer(int messages, MPI_Datatype type) {
  for (int message = 0; message < messages; ++message) {
    if (rank == 0) MPI_Send(data, large, type, 1, 0, WORLD);
    if (rank == 1) MPI_Recv(data, large, type, 0, 0, WORLD, IGNORE);
  }
}

// --- These end

static MPI_Win named_window(int is_created) {
  MPI_Win window;
  void* base;
  if (is_created) MPI_Win_create(data, 1000, 1, MPI_INFO_NULL, WORLD, &window);
  if (!is_created) MPI_Win_allocate(1000, 1, MPI_INFO_NULL, WORLD, &base, &window);
  MPI_Win_set_name(window, "grid");
  return window;
}

static void counted_puts(void) {
  MPI_Win window = named_window(1);
  MPI_Win_lock_all(0, window);
  for (int round = 0; rank == 1 && round < 1000; ++round) {
    MPI_Put(more_data, 250, MPI_INT, 0, 0, 250, MPI_INT, window);
    MPI_Win_flush(0, window);
    MPI_Fetch_and_op(data, more_data, MPI_INT, 0, 0, MPI_SUM, window);
    MPI_Win_flush(0, window);
  }
  MPI_Win_unlock_all(window);
  MPI_Win_free(&window);
}

static void counted(void) {
  for (int round = 0; round < 1000; ++round) {
    if (rank == 0) MPI_Send(data, 250, MPI_INT, 1, 7, WORLD);
    if (rank == 1) MPI_Recv(data, 250, MPI_INT, 0, 7, WORLD, IGNORE);
  }
  for (int round = 0; round < 10; ++round)
    MPI_Allgather(MPI_IN_PLACE, -1, MPI_DATATYPE_NULL, data, 5, MPI_INT, WORLD);
}

static void two_sites(void) {
  for (int round = 0; round < 1000; ++round) {
    MPI_Barrier(MPI_COMM_WORLD);                      // each round
    if (round % 4 == 0) MPI_Barrier(MPI_COMM_WORLD);  // some rounds
  }
}

static void* receive_from_rank_1(void* unused) {
  receive_one(1, 0, WORLD);
  return unused;
}

static void late_for_threads(void) {
  enum { count = 3 };
  pthread_t threads[count];
  if (rank == 1) be_late();
  for (int each = 0; each < count; ++each)
    rank == 1 ? send_one(0, 0, WORLD) : (void)pthread_create(&threads[each], NULL, receive_from_rank_1, NULL);
  for (int each = 0; rank == 0 && each < count; ++each) pthread_join(threads[each], NULL);
}

static void late_for_first_sum(void) {
  if (rank == size - 1) be_late();
  sum();
}

static void late_among_quick_sums(void) {
  for (int round = 0; round < 400; ++round) {
    if (rank == size - 1 && round == 333) be_late();
    sum();
  }
}

static void late_for_tests(void) {
  MPI_Request request;
  if (rank == 1) {
    be_late();
    send_one(0, 0, WORLD);
    return;
  }
  MPI_Irecv(data, 1, MPI_INT, 1, 0, WORLD, &request);
  poll_until_done(&request);
}

static void late_for_any_source(void) {
  if (rank == 1) be_late();
  if (rank == 1) send_one(0, 0, WORLD);
  if (rank == 0) receive_one(MPI_ANY_SOURCE, 0, WORLD);
}

static void late_at_the_end(void) {
  if (rank == 1) be_late();
}

static void bulk(void) { transfer(10, MPI_BYTE); }
static void packed(void) { transfer(10, MPI_PACKED); }

static void deep_queue(void) {
  enum { messages = 12000 };
  for (int tag = 0; tag < messages; ++tag) {
    if (rank == 0) send_one(1, tag, WORLD);
    if (rank == 1) receive_one(0, messages - 1 - tag, WORLD);
  }
}

static void unfinished(void) {
  MPI_Request requests[4];
  if (rank == 0) MPI_Irecv(data, 2, MPI_INT, 1, 5, WORLD, &requests[0]);
  if (rank == 0) MPI_Irecv(more_data, 1, MPI_INT, 1, 6, WORLD, &requests[1]);
  if (rank == 1) send_one(0, 6, WORLD);
  if (rank == 1) send_one(0, 9, WORLD);
  MPI_Recv_init(data, 1, MPI_INT, 0, 1, WORLD, &requests[2]);  // never started, which is no fault
  MPI_Ibarrier(WORLD, &requests[3]);
  MPI_Barrier(WORLD);
}

// --- These hang

static void ring(void) { MPI_Send(data, large, MPI_BYTE, (rank + 1) % size, 3, WORLD); }

static void near_misses(void) {
  MPI_Comm other;
  MPI_Comm_dup(WORLD, &other);
  MPI_Comm_set_name(other, "halo");
  if (rank == 2) send_one(0, 7, WORLD);
  if (rank == 0) MPI_Probe(2, 7, WORLD, IGNORE);
  MPI_Barrier(WORLD);
  if (rank == 0) receive_one(1, 7, WORLD);
  if (rank == 1) send_one(0, 8, WORLD);
  if (rank == 1) send_one(0, 7, other);
  if (rank == 1) send_one(0, 8, other);
}

static void absent(void) {
  sum();
  if (rank == 2) pause();
  sum();
}

static void say(const char* word) {
  printf("%s %d %d\n", word, rank, getpid());
  fflush(stdout);
}

static void await_file(const char* name) {
  for (struct stat status; stat(name, &status) != 0;) poll(NULL, 0, 10);
}

// Rank 0 waits for rank 1, which sleeps, and the others are in MPI_Finalize.
static void counted_then_stuck(void) {
  counted();
  say("ready");
  if (rank == 0) receive_one(1, 0, WORLD);
  while (rank == 1) pause();
}

static void save_and_exit(int signal) {
  await_file("go");
  _exit(signal + 30);
}

static void saves_at_sigterm(void) {
  signal(SIGTERM, save_and_exit);
  counted_then_stuck();
}

static void spin(void) {
  for (struct stat status; stat("go", &status) != 0;) {
  }
}

static int ends[2];

static void* drain_at_go(void* unused) {
  await_file("go");
  while (read(ends[0], more_data, large) > 0) {
  }
  return unused;
}

// Until the file `go` exists, each rank is away from MPI in its own way. No call may be cut short.
static void away_until_go(void) {
  pthread_t thread;
  struct epoll_event event = {0};
  const int events = epoll_create1(0);
  if (pipe(ends) != 0) exit(2);
  if (rank >= 3) pthread_create(&thread, NULL, drain_at_go, NULL);
  say("ready");
  if (rank == 1) spin();
  for (struct stat status; rank == 2 && stat("go", &status) != 0;) {
    if (epoll_wait(events, &event, 1, 1) != 0 || usleep(1000) != 0) exit(3);
  }
  if (rank == 3 && write(ends[1], data, large) != large) exit(4);
  sum();
}

// Its parent is its debugger.
static void traced(void) {
  ptrace(PTRACE_TRACEME, 0, NULL, NULL);
  say("ready");
  spin();
}

static void crossed_collectives(void) {
  if (rank == 0) MPI_Bcast(data, 1, MPI_INT, 1, WORLD);
  if (rank == 1) MPI_Reduce(data, more_data, 1, MPI_INT, MPI_SUM, 1, WORLD);
}

static void each_its_own_way(void) {
  MPI_Comm reversed;
  MPI_Comm_split(WORLD, 0, -rank, &reversed);
  MPI_Comm_set_name(reversed, "reversed");
  MPI_Request requests[2];
  int index;
  if (rank == 0) MPI_Probe(MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD, IGNORE);
  if (rank == 1) {
    MPI_Irecv(data, 1, MPI_INT, 0, 1, reversed, &requests[0]);
    poll_until_done(requests);
  }
  if (rank == 2) {
    MPI_Recv_init(data, 1, MPI_INT, 1, 2, WORLD, &requests[0]);
    MPI_Start(requests);
    MPI_Ibarrier(WORLD, &requests[1]);
    MPI_Waitany(2, requests, &index, IGNORE);
  }
  if (rank == 3) {
    void* buffer;
    MPI_Buffer_attach(MPI_BUFFER_AUTOMATIC, 0);
    MPI_Bsend(data, large, MPI_BYTE, 2, 4, WORLD);
    MPI_Buffer_detach(&buffer, &index);
  }
}

static void only_tests(void) {
  MPI_Request request;
  MPI_Irecv(data, 1, MPI_INT, 0, 1, WORLD, &request);
  poll_until_done(&request);
}

static void slow_probes(void) {
  for (int found = 0; !found; usleep(100000)) MPI_Iprobe(rank, 1, WORLD, &found, IGNORE);
}

static void* receive_tag_2(void* unused) {
  receive_one(1, 2, WORLD);
  return unused;
}

static void threads(void) {
  pthread_t thread;
  if (rank != 0) return;
  pthread_create(&thread, NULL, receive_tag_2, NULL);
  receive_one(1, 1, WORLD);
}

// Rank 2 takes rank 0's lock, and never gives it back.
static void lock_is_kept(void) {
  MPI_Win window = named_window(0);
  if (rank == 2) MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, window);
  if (rank == 2) MPI_Win_flush(0, window);
  MPI_Barrier(WORLD);
  if (rank == 2) receive_one(3, 0, WORLD);
  MPI_Win_lock(rank == 0 ? MPI_LOCK_SHARED : MPI_LOCK_EXCLUSIVE, 0, 0, window);
  MPI_Win_unlock(0, window);
}

static void crossed_epochs(void) {
  MPI_Win window = named_window(1);
  MPI_Group all, first;
  MPI_Comm_group(WORLD, &all);
  MPI_Group_incl(all, 1, (int[]){0}, &first);
  if (rank == 0) MPI_Win_fence(0, window);
  MPI_Win_post(first, 0, window);
  MPI_Win_wait(window);
}

static MPI_File open_results(void) {
  MPI_File file;
  MPI_File_open(WORLD, "results", MPI_MODE_CREATE | MPI_MODE_RDWR, MPI_INFO_NULL, &file);
  return file;
}

// The reads meet the end of the file.
static void counted_file(void) {
  MPI_File file = open_results();
  MPI_Request request;
  MPI_File_write_ordered(file, data, 500, MPI_BYTE, MPI_STATUS_IGNORE);
  MPI_Barrier(WORLD);
  MPI_File_iread_at(file, 900, data, 1000, MPI_BYTE, &request);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  MPI_File_close(&file);
}

static void absent_from_file(void) {
  MPI_File file = open_results();
  if (rank == 0) MPI_File_write_all(file, data, 1, MPI_BYTE, MPI_STATUS_IGNORE);
  MPI_Recv(data, 1, MPI_BYTE, 0, 0, WORLD, MPI_STATUS_IGNORE);
}

static const Scene scenes[] = {SCENE(counted),
                               SCENE(late_for_first_sum),
                               SCENE(late_among_quick_sums),
                               SCENE(late_for_tests),
                               SCENE(late_for_any_source),
                               SCENE(late_at_the_end),
                               SCENE(slow_probes),
                               SCENE(bulk),
                               SCENE(packed),
                               SCENE(deep_queue),
                               SCENE(unfinished),
                               SCENE(ring),
                               SCENE(near_misses),
                               SCENE(absent),
                               SCENE(crossed_collectives),
                               SCENE(each_its_own_way),
                               SCENE(only_tests),
                               SCENE(counted_puts),
                               SCENE(lock_is_kept),
                               SCENE(crossed_epochs),
                               SCENE(counted_file),
                               SCENE(absent_from_file),
                               SCENE(threads),
                               SCENE(two_sites),
                               SCENE(late_for_threads),
                               SCENE(counted_then_stuck),
                               SCENE(saves_at_sigterm),
                               SCENE(away_until_go),
                               SCENE(traced)};

// A second argument asks for MPI_THREAD_MULTIPLE.
int main(int argc, char** argv) {
  Play* const play = SCENE_NAMED(argv[1], scenes);
  int level;
  MPI_Init_thread(&argc, &argv, argc > 2 ? MPI_THREAD_MULTIPLE : MPI_THREAD_SINGLE, &level);
  MPI_Comm_rank(WORLD, &rank);
  MPI_Comm_size(WORLD, &size);
  play();
  return MPI_Finalize();
}
