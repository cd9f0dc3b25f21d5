// Runs the cases that its arguments name, one after another. In most, one rank dies by SIGKILL, and the next
// case goes on with the shrunken communicator. The first survivor prints how many are left.
#include <mpi-ext.h>
#include <mpi.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum { large = 1 << 20 };

static MPI_Comm comm;
static int rank, size;
static char* program;
static char** later_cases;
static char outgoing[large], incoming[large];

static void require_at(int line, const char* claim, int holds) {
  if (holds) return;
  fprintf(stderr, "rank %d of %d, line %d: this does not hold: %s\n", rank, size, line, claim);
  MPI_Abort(MPI_COMM_WORLD, 3);
}
#define REQUIRE(claim) require_at(__LINE__, #claim, claim)

static int class_of(int code) {
  int error_class;
  MPI_Error_class(code, &error_class);
  return error_class;
}
#define GIVES(error_class, call) REQUIRE(class_of(call) == (error_class))
#define WORKS(call) GIVES(MPI_SUCCESS, call)
#define FAILS(call) GIVES(MPIX_ERR_PROC_FAILED, call)

static int is_death_or_revocation(int code) {
  return class_of(code) == MPIX_ERR_PROC_FAILED || class_of(code) == MPIX_ERR_REVOKED;
}

static void adopt(MPI_Comm next) {
  comm = next;
  MPI_Comm_set_errhandler(comm, MPI_ERRORS_RETURN);
  MPI_Comm_rank(comm, &rank);
  MPI_Comm_size(comm, &size);
}

static void shrink(void) {
  MPI_Comm shrunk;
  WORKS(MPIX_Comm_shrink(comm, &shrunk));
  WORKS(MPI_Comm_free(&comm));
  adopt(shrunk);
}

// Unlike a barrier, an agreement cannot be failed by what another rank does next.
static void meet(void) {
  int flag = 1;
  MPIX_Comm_agree(comm, &flag);
}

// Wherever the rank then is.
static void die_within(long microseconds) {
  timer_t timer;
  struct sigevent event = {.sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGKILL};
  const struct itimerspec delay = {.it_value.tv_nsec = 1000 * (1 + getpid() * 7919L % microseconds)};
  REQUIRE(timer_create(CLOCK_MONOTONIC, &event, &timer) == 0 && timer_settime(timer, 0, &delay, NULL) == 0);
}

static void require_only_member(MPI_Group failed, int expected) {
  MPI_Group all;
  int count, first = 0, member;
  MPI_Comm_group(comm, &all);
  MPI_Group_size(failed, &count);
  REQUIRE(count == 1);
  MPI_Group_translate_ranks(failed, 1, &first, all, &member);
  REQUIRE(member == expected);
  MPI_Group_free(&failed);
  MPI_Group_free(&all);
}

static void case_messages(void) {
  const int victim = size - 1;
  int number = 0;
  MPI_Request requests[2];
  MPI_Status statuses[2];
  if (rank == victim) {
    for (int other = 0; other < victim; ++other)
      MPI_Recv(NULL, 0, MPI_INT, other, 1, comm, MPI_STATUS_IGNORE);
    raise(SIGKILL);
  }
  MPI_Irecv(&number, 1, MPI_INT, rank, 2, comm, &requests[0]);
  MPI_Isend(outgoing, large, MPI_CHAR, victim, 0, comm, &requests[1]);
  MPI_Send(NULL, 0, MPI_INT, victim, 1, comm);
  GIVES(MPI_ERR_IN_STATUS, MPI_Waitall(2, requests, statuses));
  GIVES(MPI_ERR_PENDING, statuses[0].MPI_ERROR);
  FAILS(statuses[1].MPI_ERROR);
  WORKS(MPI_Send(&size, 1, MPI_INT, rank, 2, comm));
  WORKS(MPI_Wait(&requests[0], MPI_STATUS_IGNORE));
  REQUIRE(number == size && requests[1] == MPI_REQUEST_NULL);

  FAILS(MPI_Recv(&number, 1, MPI_INT, victim, 0, comm, MPI_STATUS_IGNORE));
  FAILS(MPI_Send(&number, 1, MPI_INT, victim, 0, comm));
  FAILS(MPI_Probe(victim, 0, comm, MPI_STATUS_IGNORE));
  void* buffer;
  MPI_Buffer_attach(MPI_BUFFER_AUTOMATIC, 0);
  FAILS(MPI_Bsend(outgoing, large, MPI_CHAR, victim, 0, comm));
  WORKS(MPI_Buffer_detach(&buffer, &number));
  MPI_Precv_init(incoming, 2, 8, MPI_CHAR, victim, 0, comm, MPI_INFO_NULL, &requests[0]);
  WORKS(MPI_Start(&requests[0]));
  FAILS(MPI_Parrived(requests[0], 0, &number));
  FAILS(MPI_Wait(&requests[0], MPI_STATUS_IGNORE));
  MPI_Request_free(&requests[0]);
  shrink();
}

static void case_wildcards(void) {
  const int victim = size - 1;
  int number = 0, flag = 1, index;
  MPI_Request request, persistent;
  MPI_Status status;
  MPI_Group failed;
  MPI_Irecv(&number, 1, MPI_INT, MPI_ANY_SOURCE, 0, comm, &request);
  meet();
  if (rank == victim) raise(SIGKILL);

  FAILS(MPI_Recv(&flag, 1, MPI_INT, MPI_ANY_SOURCE, 1, comm, &status));
  FAILS(
      MPI_Sendrecv(NULL, 0, MPI_INT, MPI_PROC_NULL, 1, &flag, 1, MPI_INT, MPI_ANY_SOURCE, 1, comm, &status));
  FAILS(MPI_Probe(MPI_ANY_SOURCE, 1, comm, &status));
  FAILS(MPI_Iprobe(MPI_ANY_SOURCE, 1, comm, &flag, &status));
  GIVES(MPIX_ERR_PROC_FAILED_PENDING, MPI_Wait(&request, &status));
  GIVES(MPIX_ERR_PROC_FAILED_PENDING, MPI_Waitany(1, &request, &index, &status));
  GIVES(MPI_ERR_IN_STATUS, MPI_Waitall(1, &request, &status));
  GIVES(MPIX_ERR_PROC_FAILED_PENDING, status.MPI_ERROR);
  GIVES(MPI_ERR_IN_STATUS, MPI_Testall(1, &request, &flag, &status));
  GIVES(MPIX_ERR_PROC_FAILED_PENDING, status.MPI_ERROR);
  GIVES(MPI_ERR_IN_STATUS, MPI_Waitsome(1, &request, &flag, &index, &status));
  int code;
  while ((code = MPI_Test(&request, &flag, &status)) == MPI_SUCCESS) REQUIRE(!flag);
  REQUIRE(class_of(code) == MPIX_ERR_PROC_FAILED_PENDING && !flag && request != MPI_REQUEST_NULL);
  MPI_Recv_init(NULL, 0, MPI_INT, MPI_ANY_SOURCE, 2, comm, &persistent);
  MPI_Start(&persistent);
  GIVES(MPIX_ERR_PROC_FAILED_PENDING, MPI_Wait(&persistent, &status));

  WORKS(MPIX_Comm_get_failed(comm, &failed));
  require_only_member(failed, victim);
  WORKS(MPIX_Comm_failure_get_acked(comm, &failed));
  REQUIRE(failed == MPI_GROUP_EMPTY);
  FAILS(MPIX_Comm_agree(comm, &flag));
  WORKS(MPIX_Comm_ack_failed(comm, 0, &index));
  REQUIRE(index == 0);
  WORKS(rank % 2 == 0 ? MPIX_Comm_failure_ack(comm) : MPIX_Comm_ack_failed(comm, size, &index));
  WORKS(MPIX_Comm_failure_get_acked(comm, &failed));
  require_only_member(failed, victim);
  WORKS(MPIX_Comm_agree(comm, &flag));

  for (int tag = 0; tag <= 2; tag += 2)
    WORKS(MPI_Send(&size, tag == 0, MPI_INT, (rank + 1) % victim, tag, comm));
  WORKS(MPI_Wait(&request, &status));
  REQUIRE(number == size && status.MPI_SOURCE == (rank + victim - 1) % victim);
  WORKS(MPI_Wait(&persistent, &status));
  MPI_Request_free(&persistent);
  shrink();
}

// Until a rank is lost, each sum is right.
static void work_until_shrunk(void) {
  enum { count = large / 8 / sizeof(int) };
  static int ones[count], sums[count];
  for (int at = 0; at < count; ++at) ones[at] = 1;
  int code = MPI_SUCCESS;
  for (int round = 0; code == MPI_SUCCESS; ++round) {
    const int used = round % 3 == 0 ? count : 1;
    MPI_Request request;
    sums[used - 1] = 0;
    if (round % 2 == 0) {
      code = MPI_Allreduce(ones, sums, used, MPI_INT, MPI_SUM, comm);
    } else {
      WORKS(MPI_Iallreduce(ones, sums, used, MPI_INT, MPI_SUM, comm, &request));
      code = MPI_Wait(&request, MPI_STATUS_IGNORE);
    }
    if (code != MPI_SUCCESS) break;
    REQUIRE(sums[used - 1] == size);
    code = MPI_Sendrecv(outgoing, large / 4, MPI_CHAR, (rank + 1) % size, 0, incoming, large, MPI_CHAR,
                        (rank + size - 1) % size, 0, comm, MPI_STATUS_IGNORE);
  }
  REQUIRE(is_death_or_revocation(code));
  WORKS(MPIX_Comm_revoke(comm));
  shrink();
}

static void case_collectives(void) {
  meet();
  if (rank == 0) die_within(20000);
  work_until_shrunk();
}

// The script takes ranks away.
static void case_waiting(void) {
  meet();
  if (rank == 0) puts("at work");
  fflush(stdout);
  work_until_shrunk();
}

static MPI_Win make_window(void) {
  MPI_Win window;
  void* base;
  WORKS(MPI_Win_allocate(large, 1, MPI_INFO_NULL, comm, &base, &window));
  MPI_Win_set_errhandler(window, MPI_ERRORS_RETURN);
  meet();
  return window;
}

static void free_broken(MPI_Win window) {
  FAILS(MPI_Win_fence(0, window));
  FAILS(MPI_Win_free(&window));
  REQUIRE(window == MPI_WIN_NULL);
  shrink();
}

static void case_lock(void) {
  MPI_Win window = make_window();
  if (rank == 1) {
    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, window);
    MPI_Win_flush(0, window);
  }
  meet();
  if (rank == 1) raise(SIGKILL);
  int code = MPI_Win_lock(MPI_LOCK_SHARED, 0, 0, window);
  if (code == MPI_SUCCESS) code = MPI_Win_unlock(0, window);
  FAILS(code);
  free_broken(window);
}

// The victim spends nearly all its time under the spin lock, where that is in its reach.
static void case_atomics(void) {
  MPI_Win window = make_window();
  const int count = rank == 1 ? large : 1;
  int code = MPI_Win_lock_all(0, window);
  meet();
  if (rank == 1) die_within(20000);
  while (code == MPI_SUCCESS) {
    code = MPI_Accumulate(outgoing, count, MPI_BYTE, 0, 0, count, MPI_BYTE, MPI_BXOR, window);
    if (code == MPI_SUCCESS) code = MPI_Win_flush(0, window);
  }
  FAILS(code);
  MPI_Win_unlock_all(window);
  free_broken(window);
}

static void case_file(void) {
  MPI_File file;
  MPI_Datatype block;
  WORKS(MPI_File_open(comm, "survivor.data", MPI_MODE_CREATE | MPI_MODE_RDWR, MPI_INFO_NULL, &file));
  MPI_Type_create_resized(MPI_DOUBLE, 0, 8L * size, &block);
  MPI_Type_commit(&block);
  WORKS(MPI_File_set_view(file, 8L * rank, MPI_DOUBLE, block, "native", MPI_INFO_NULL));
  MPI_Type_free(&block);
  meet();
  if (rank == 0) die_within(20000);
  int code = MPI_SUCCESS;
  for (int round = 0; code == MPI_SUCCESS; ++round) {
    MPI_Request request;
    if (round % 2 == 0) {
      code = MPI_File_write_at_all(file, 0, outgoing, 1000, MPI_DOUBLE, MPI_STATUS_IGNORE);
    } else if ((code = MPI_File_iread_at_all(file, 0, incoming, 1000, MPI_DOUBLE, &request)) == MPI_SUCCESS) {
      code = MPI_Wait(&request, MPI_STATUS_IGNORE);
    }
  }
  FAILS(code);
  WORKS(MPI_File_write_at(file, 0, outgoing, 1, MPI_DOUBLE, MPI_STATUS_IGNORE));
  FAILS(MPI_File_close(&file));
  REQUIRE(file == MPI_FILE_NULL);
  shrink();
}

static void* receive_from(void* source) {
  GIVES(*(int*)source == rank ? MPIX_ERR_REVOKED : MPIX_ERR_PROC_FAILED,
        MPI_Recv(NULL, 0, MPI_INT, *(int*)source, 0, comm, MPI_STATUS_IGNORE));
  return NULL;
}

static void case_threads(void) {
  int sources[] = {size - 1, MPI_ANY_SOURCE, rank};
  pthread_t threads[3];
  for (int each = 0; each < 3; ++each) pthread_create(&threads[each], NULL, receive_from, &sources[each]);
  meet();
  if (rank == size - 1) raise(SIGKILL);
  for (int each = 0; each < 2; ++each) pthread_join(threads[each], NULL);
  meet();
  if (rank == 0) WORKS(MPIX_Comm_revoke(comm));
  pthread_join(threads[2], NULL);
  shrink();
}

static void case_intercommunicator(void) {
  MPI_Comm side, inter, shrunk;
  const int is_odd = rank % 2;
  int flag = is_odd ? 6 : 3, remote_size;
  WORKS(MPI_Comm_split(comm, is_odd, 0, &side));
  WORKS(MPI_Intercomm_create(side, 0, comm, !is_odd, 0, &inter));
  meet();
  if (rank == 0) raise(SIGKILL);
  FAILS(MPIX_Comm_agree(inter, &flag));
  REQUIRE(flag == (is_odd ? 3 : 6));
  WORKS(MPIX_Comm_shrink(inter, &shrunk));
  MPI_Comm_remote_size(shrunk, &remote_size);
  REQUIRE(remote_size == (is_odd ? (size - 1) / 2 : size / 2));
  WORKS(MPI_Barrier(shrunk));
  MPI_Comm_free(&shrunk);
  MPI_Comm_free(&inter);
  MPI_Comm_free(&side);
  shrink();
}

static void merge(MPI_Comm inter, int is_new) {
  int flag = 1;
  MPI_Comm_set_errhandler(inter, MPI_ERRORS_RETURN);
  WORKS(MPI_Intercomm_merge(inter, is_new, &comm));
  MPIX_Comm_agree(inter, &flag);
  MPI_Comm_free(&inter);
  adopt(comm);
}

// Adds a rank, which takes part in the later cases.
static void case_spawn(void) {
  MPI_Comm inter;
  WORKS(MPI_Comm_spawn("survivor", later_cases, 1, MPI_INFO_NULL, 0, comm, &inter, MPI_ERRCODES_IGNORE));
  MPI_Comm_free(&comm);
  merge(inter, 0);
}

// Nobody dies, and MPI_COMM_WORLD is revoked.
static void case_revocation(void) {
  MPI_Comm made;
  MPI_Group group;
  MPI_Request requests[2];
  int flag = ~(1 << rank), is_revoked;
  WORKS(MPIX_Comm_is_revoked(MPI_COMM_WORLD, &is_revoked));
  REQUIRE(!is_revoked);
  meet();
  if (rank == 0) WORKS(MPIX_Comm_revoke(MPI_COMM_WORLD));
  GIVES(MPIX_ERR_REVOKED, MPI_Ssend(NULL, 0, MPI_INT, (rank + 1) % size, 0, MPI_COMM_WORLD));
  WORKS(MPIX_Comm_is_revoked(MPI_COMM_WORLD, &is_revoked));
  REQUIRE(is_revoked);
  GIVES(MPIX_ERR_REVOKED, MPI_Probe(MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE));
  GIVES(MPIX_ERR_REVOKED, MPI_Comm_dup(MPI_COMM_WORLD, &made));
  MPI_Comm_group(comm, &group);
  WORKS(MPI_Comm_create_from_group(group, "after", MPI_INFO_NULL, MPI_ERRORS_RETURN, &made));
  MPI_Comm_free(&made);
  MPI_Group_free(&group);

  WORKS(MPIX_Comm_iagree(MPI_COMM_WORLD, &flag, &requests[0]));
  WORKS(MPIX_Comm_ishrink(MPI_COMM_WORLD, &made, &requests[1]));
  WORKS(MPI_Waitall(2, requests, MPI_STATUSES_IGNORE));
  REQUIRE(flag == -(1 << size));
  WORKS(MPI_Barrier(made));
  MPI_Comm_free(&made);
}

// The first rank never comes, though it lives.
static void case_group(void) {
  MPI_Group group;
  MPI_Comm made;
  MPI_Comm_group(comm, &group);
  meet();
  if (rank == size - 1) raise(SIGKILL);
  if (rank != 0) FAILS(MPI_Comm_create_from_group(group, "all", MPI_INFO_NULL, MPI_ERRORS_RETURN, &made));
  MPI_Group_free(&group);
  shrink();
}

// The first to return from each call revokes its communicator, so that the call may fail on the others.
static void case_overtaken(void) {
  for (int round = 0; round < 12; ++round) {
    MPI_Comm parent, children;
    MPI_Win window;
    MPI_File file;
    WORKS(MPIX_Comm_shrink(comm, &parent));
    MPI_Comm_set_errhandler(parent, MPI_ERRORS_RETURN);
    const int code = round == 0 ? MPI_Comm_spawn(program, (char*[]){"stepchild", NULL}, 1, MPI_INFO_NULL, 0,
                                                 parent, &children, MPI_ERRCODES_IGNORE)
                     : round % 2 == 0 ? MPI_Win_create(incoming, 8, 1, MPI_INFO_NULL, parent, &window)
                                      : MPI_File_open(parent, "overtaken", MPI_MODE_CREATE | MPI_MODE_RDWR,
                                                      MPI_INFO_NULL, &file);
    MPIX_Comm_revoke(parent);
    MPI_Comm_free(&parent);
    if (code != MPI_SUCCESS) {
      GIVES(MPIX_ERR_REVOKED, code);
    } else if (round == 0) {
      MPI_Comm_free(&children);
    } else if (round % 2 == 0) {
      MPI_Win_set_errhandler(window, MPI_ERRORS_RETURN);
      MPI_Win_free(&window);
    } else {
      MPI_File_close(&file);
    }
  }
}

// It needs every parent, and must not wait for those on which the spawn has failed.
static int be_stepchild(void) {
  int flag = 1;
  MPI_Comm_set_errhandler(comm, MPI_ERRORS_RETURN);
  MPI_Comm_remote_size(comm, &size);
  for (int parent = 0; parent < size; ++parent) MPI_Send(&flag, 1, MPI_INT, parent, 0, comm);
  return MPI_Finalize();
}

// The survivors never learn of it from a call, though their handlers are fatal.
static void case_unnoticed(void) {
  MPI_Request request;
  meet();
  MPI_Comm_set_errhandler(comm, MPI_ERRORS_ARE_FATAL);
  MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_ARE_FATAL);
  if (rank == size - 1) raise(SIGKILL);
  MPI_Isend(outgoing, large, MPI_CHAR, --size, 0, comm, &request);
  MPI_Request_free(&request);
}

int main(int argc, char** argv) {
  static const struct {
    const char* name;
    void (*run)(void);
  } cases[] = {{"messages", case_messages},
               {"wildcards", case_wildcards},
               {"collectives", case_collectives},
               {"waiting", case_waiting},
               {"lock", case_lock},
               {"atomics", case_atomics},
               {"file", case_file},
               {"threads", case_threads},
               {"intercommunicator", case_intercommunicator},
               {"spawn", case_spawn},
               {"revocation", case_revocation},
               {"group", case_group},
               {"overtaken", case_overtaken},
               {"unnoticed", case_unnoticed}};
  int level = MPI_THREAD_SINGLE, has_attribute, *is_tolerant;
  for (int at = 1; at < argc; ++at) level = strcmp(argv[at], "threads") == 0 ? MPI_THREAD_MULTIPLE : level;
  MPI_Init_thread(&argc, &argv, level, &level);
  MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
  MPI_Comm_get_attr(MPI_COMM_WORLD, MPIX_FT, &is_tolerant, &has_attribute);
  MPI_Comm_get_parent(&comm);
  program = argv[0];
  if (argc > 1 && strcmp(argv[1], "stepchild") == 0) return be_stepchild();
  if (comm != MPI_COMM_NULL) {
    merge(comm, 1);
  } else {
    WORKS(MPIX_Comm_shrink(MPI_COMM_WORLD, &comm));
    adopt(comm);
  }
  for (int at = 1; at < argc; ++at) {
    size_t each = 0;
    while (strcmp(cases[each].name, argv[at]) != 0) REQUIRE(++each < sizeof cases / sizeof *cases);
    later_cases = argv + at + 1;
    cases[each].run();
  }
  if (rank == 0) printf("%d are left, and MPIX_FT is %d\n", size, has_attribute ? *is_tolerant : -1);
  return MPI_Finalize();
}
