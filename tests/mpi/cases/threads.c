// MPI_THREAD_MULTIPLE, with eight threads on each rank.
#include <pthread.h>
#include <unistd.h>

#include "files.h"
#include "windows.h"

enum { threads = 8 };

static void (*thread_body)(int);

static void* run_thread(void* number) {
  thread_body((int)(intptr_t)number);
  return NULL;
}

static void on_all_threads(void (*body)(int)) {
  pthread_t started[threads];
  thread_body = body;
  for (intptr_t i = 0; i < threads; ++i)
    CHECK_EQUAL(pthread_create(&started[i], NULL, run_thread, (void*)i), 0);
  for (int i = 0; i < threads; ++i) pthread_join(started[i], NULL);
}

// Even threads send, and the next odd one on the next rank receives, so every call blocks on another thread.
static void send_or_receive(int thread) {
  int* data = blanks(large);
  for (int round = 0; round < 20; ++round) {
    const int count = message_counts[round < 5 ? round : round % 3], tag = thread / 2;
    if (thread % 2 == 0) {
      fill(data, count, rank + tag + round);
      (round % 2 == 0 ? MPI_Send : MPI_Ssend)(data, count, MPI_INT, right, tag, world);
    } else {
      MPI_Recv(data, count, MPI_INT, MPI_ANY_SOURCE, tag, world, MPI_STATUS_IGNORE);
      CHECK_PATTERN(data, count, left + tag + round);
    }
  }
}

CASE_FOR(with_threads, blocking_calls_let_other_threads_in) { on_all_threads(send_or_receive); }

enum { claims = 25 };
static int times_claimed[threads * claims];

static void send_and_claim(int thread) {
  const int* out = pattern(threads * claims, rank);
  int in[threads * claims];
  MPI_Request sends[claims];
  for (int i = 0; i < claims; ++i) MPI_Isend(out, thread * claims + i, MPI_INT, right, 0, world, &sends[i]);
  for (int i = 0; i < claims; ++i) {
    MPI_Message message;
    MPI_Status status;
    MPI_Mprobe(MPI_ANY_SOURCE, 0, world, &message, &status);
    const int count = ints_in(&status);
    MPI_Mrecv(in, count, MPI_INT, &message, MPI_STATUS_IGNORE);
    CHECK_PATTERN(in, count, left);
    ++times_claimed[count];
  }
  MPI_Waitall(claims, sends, MPI_STATUSES_IGNORE);
}

CASE_FOR(with_threads, matched_probes_give_each_message_to_one_thread) {
  on_all_threads(send_and_claim);
  for (int i = 0; i < LENGTH(times_claimed); ++i) CHECK_EQUAL(times_claimed[i], 1);
}

static MPI_Comm own_comms[threads];

static void build_and_reduce(int thread) {
  for (int round = 0; round < 4; ++round) {
    const int count = message_counts[round];
    int* data = pattern(count, rank + thread);
    MPI_Comm comm;
    MPI_Datatype all;
    MPI_Comm_split(own_comms[thread], 0, -rank, &comm);
    MPI_Allreduce(MPI_IN_PLACE, data, count, MPI_INT, MPI_MIN, comm);
    CHECK_PATTERN(data, count, thread);
    MPI_Type_contiguous(count, MPI_INT, &all);
    MPI_Type_commit(&all);
    fill(data, count, rank);
    MPI_Bcast(data, 1, all, 0, comm);
    CHECK_PATTERN(data, count, size - 1);
    MPI_Type_free(&all);
    MPI_Comm_free(&comm);
  }
}

CASE_FOR(with_threads, communicators_and_collectives_side_by_side) {
  for (int i = 0; i < threads; ++i) MPI_Comm_dup(world, &own_comms[i]);
  on_all_threads(build_and_reduce);
  for (int i = 0; i < threads; ++i) MPI_Comm_free(&own_comms[i]);
}

#if MPI_VERSION >= 4
// Often enough for each form to earn shared memory. The ranks start the persistent one at different points.
static void reduce_in_every_form(int thread) {
  int sums[4];
  MPI_Request requests[3];
  MPI_Comm comm = own_comms[thread];
  MPI_Allreduce_init(MPI_IN_PLACE, &sums[0], 1, MPI_INT, MPI_SUM, comm, MPI_INFO_NULL, &requests[0]);
  for (int round = 0; round < 100; ++round) {
    for (int i = 0; i < 4; ++i) sums[i] = 4 * round + i + thread;
    if (rank % 2 == 0) MPI_Start(&requests[0]);
    for (int i = 1; i < 3; ++i)
      MPI_Iallreduce(MPI_IN_PLACE, &sums[i], 1, MPI_INT, MPI_SUM, comm, &requests[i]);
    MPI_Allreduce(MPI_IN_PLACE, &sums[3], 1, MPI_INT, MPI_SUM, comm);
    if (rank % 2 != 0) MPI_Start(&requests[0]);
    MPI_Waitall(3, requests, MPI_STATUSES_IGNORE);
    for (int i = 0; i < 4; ++i) CHECK_EQUAL(sums[i], size * (4 * round + i + thread));
  }
  MPI_Request_free(&requests[0]);
}

CASE_FOR(with_threads, all_forms_of_a_collective_side_by_side) {
  for (int i = 0; i < threads; ++i) MPI_Comm_dup(world, &own_comms[i]);
  on_all_threads(reduce_in_every_form);
  for (int i = 0; i < threads; ++i) MPI_Comm_free(&own_comms[i]);
}
#endif

static MPI_Request shared_requests[threads / 2];

static void wait_or_cancel(int thread) {
  MPI_Request request = shared_requests[thread / 2];
  int flag = 1;
  MPI_Is_thread_main(&flag);
  CHECK(!flag);
  if (thread % 2 != 0) {
    usleep(5000);  // time for the other to fall asleep
    MPI_Cancel(&request);
    return;
  }
  MPI_Status status;
  MPI_Wait(&request, &status);
  MPI_Test_cancelled(&status, &flag);
  CHECK(flag);
}

CASE_FOR(with_threads, one_thread_cancels_what_another_waits_for) {
  for (int i = 0; i < threads / 2; ++i) MPI_Irecv(NULL, 0, MPI_INT, left, i, world, &shared_requests[i]);
  on_all_threads(wait_or_cancel);
}

static _Thread_local int callbacks_on_this_thread;

static void count_error(MPI_Comm* comm, int* code, ...) {
  (void)comm, (void)code;
  ++callbacks_on_this_thread;
}

static int count_copy(MPI_Comm comm, int key, void* state, void* in, void* out, int* flag) {
  (void)comm, (void)key, (void)state;
  ++callbacks_on_this_thread;
  *(void**)out = in;
  *flag = 1;
  return MPI_SUCCESS;
}

static int count_deletion(MPI_Comm comm, int key, void* value, void* state) {
  (void)comm, (void)key, (void)value, (void)state;
  ++callbacks_on_this_thread;
  return MPI_SUCCESS;
}

static int count_free(void* state) {
  (void)state;
  ++callbacks_on_this_thread;
  return MPI_SUCCESS;
}

static int count_query(void* state, MPI_Status* status) {
  MPI_Status_set_elements(status, MPI_INT, 0);
  MPI_Status_set_cancelled(status, 0);
  return count_free(state);
}

static int count_cancel(void* state, int is_complete) {
  (void)is_complete;
  return count_free(state);
}

enum { complete_it = 1, too_long, stop };

// Waits in MPI throughout, so that it is often the thread that polls.
static void* serve(void* unused) {
  for (MPI_Status status = {0}; status.MPI_TAG != stop;) {
    MPI_Request request;
    MPI_Recv(&request, sizeof request, MPI_BYTE, rank, MPI_ANY_TAG, world, &status);
    if (status.MPI_TAG == complete_it) MPI_Grequest_complete(request);
  }
  CHECK_EQUAL(callbacks_on_this_thread, 0);
  return unused;
}

static int callbacks_since_last_look(void) {
  const int count = callbacks_on_this_thread;
  callbacks_on_this_thread = 0;
  return count;
}

CASE_FOR(with_threads, callbacks_run_on_the_thread_that_made_the_call) {
  if (!is_plait) return;
  int key;
  pthread_t server;
  MPI_Errhandler handler;
  MPI_Comm parent, child;
  MPI_Comm_dup(world, &parent);
  MPI_Comm_create_errhandler(count_error, &handler);
  MPI_Comm_set_errhandler(parent, handler);
  MPI_Comm_create_keyval(count_copy, count_deletion, &key, NULL);
  MPI_Comm_set_attr(parent, key, NULL);
  CHECK_EQUAL(pthread_create(&server, NULL, serve, NULL), 0);
  callbacks_since_last_look();
  for (int round = 0; round < 20; ++round) {
    MPI_Comm_dup(parent, &child);
    CHECK_EQUAL(callbacks_since_last_look(), 1);
    MPI_Comm_free(&child);
    CHECK_EQUAL(callbacks_since_last_look(), 1);

    int out[2] = {0}, in = 0;
    MPI_Sendrecv(out, 2, MPI_INT, right, too_long, &in, 1, MPI_INT, left, too_long, parent,
                 MPI_STATUS_IGNORE);
    CHECK_EQUAL(callbacks_since_last_look(), 1);

    MPI_Request request;
    MPI_Grequest_start(count_query, count_free, count_cancel, NULL, &request);
    MPI_Cancel(&request);
    CHECK_EQUAL(callbacks_since_last_look(), 1);
    MPI_Send(&request, sizeof request, MPI_BYTE, rank, complete_it, world);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    CHECK_EQUAL(callbacks_since_last_look(), 2);
  }
  MPI_Send(NULL, 0, MPI_BYTE, rank, stop, world);
  pthread_join(server, NULL);
  MPI_Comm_free(&parent);
  MPI_Comm_free_keyval(&key);
  MPI_Errhandler_free(&handler);
}

static _Thread_local bool is_caller;

static void add_on_caller(void* in, void* inout, int* count, MPI_Datatype* datatype) {
  (void)datatype;
  CHECK(is_caller || !is_plait);
  for (int i = 0; i < *count; ++i) ((int*)inout)[i] += ((int*)in)[i];
}

static void* listen_until_told(void* unused) {
  MPI_Recv(NULL, 0, MPI_INT, rank, 0, world, MPI_STATUS_IGNORE);
  return unused;
}

// The listener waits longest, so it is the one that polls.
CASE_FOR(with_threads, a_blocking_reduction_calls_the_operation_on_its_own_thread) {
  MPI_Op add;
  pthread_t listener;
  MPI_Op_create(add_on_caller, 1, &add);
  CHECK_EQUAL(pthread_create(&listener, NULL, listen_until_told, NULL), 0);
  is_caller = true;
  for (int round = 0; round < 12; ++round) {
    const int count = message_counts[round % 4] + 1;
    int *in = blanks(count), *out = blanks(count);
    if (round % size == rank) usleep(5000);  // so that the others have to wait
    MPI_Allreduce(in, out, count, MPI_INT, add, world);
    CHECK_EQUAL(out[count - 1], -size);
    MPI_Scan(in, out, count, MPI_INT, add, world);
    CHECK_EQUAL(out[count - 1], -rank - 1);
  }
  MPI_Send(NULL, 0, MPI_INT, rank, 0, world);
  pthread_join(listener, NULL);
  MPI_Op_free(&add);
}

enum { tickets_each = 5 };
static const Window* common_window;
static int* times_drawn;

// Each thread has a part of the window to itself, after the counter that all share.
static void draw_and_transfer(int thread) {
  const Window* window = common_window;
  const MPI_Aint part = place(window, window->right, 1 + thread * medium);
  const int one = 1;
  int* in = blanks(medium);
  for (int round = 0; round < tickets_each; ++round) {
    const int count = round % 2 == 0 ? medium : small, seed = window->rank + thread + round;
    int ticket = 0;
    MPI_Request request;
    MPI_Put(pattern(count, seed), count, MPI_INT, window->right, part, count, MPI_INT, window->handle);
    MPI_Fetch_and_op(&one, &ticket, MPI_INT, 0, place(window, 0, 0), MPI_SUM, window->handle);
    MPI_Win_flush_all(window->handle);
    ++times_drawn[ticket + 1];
    MPI_Rget(in, count, MPI_INT, window->right, part, count, MPI_INT, window->handle, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    CHECK_PATTERN(in, count, seed);
  }
}

static void share_among_threads(const Window* window) {
  const int tickets = window->size * threads * tickets_each;
  common_window = window;
  times_drawn = memset(blanks(tickets), 0, tickets * sizeof(int));
  MPI_Win_lock_all(0, window->handle);
  on_all_threads(draw_and_transfer);
  MPI_Win_unlock_all(window->handle);
  MPI_Allreduce(MPI_IN_PLACE, times_drawn, tickets, MPI_INT, MPI_SUM, window->comm);
  for (int i = 0; i < tickets; ++i) CHECK_EQUAL(times_drawn[i], 1);
}

CASE_FOR(with_threads, threads_share_an_epoch) { on_every_flavor(1 + threads * medium, share_among_threads); }

static void use_own_window(int thread) {
  const int out = rank + thread;
  int* own = NULL;
  MPI_Win window;
  MPI_Win_allocate(sizeof(int), 1, MPI_INFO_NULL, own_comms[thread], &own, &window);
  MPI_Win_fence(0, window);
  MPI_Put(&out, 1, MPI_INT, right, 0, 1, MPI_INT, window);
  MPI_Win_fence(0, window);
  CHECK_EQUAL(*own, left + thread);
  MPI_Win_free(&window);
}

CASE_FOR(with_threads, windows_side_by_side) {
  for (int i = 0; i < threads; ++i) MPI_Comm_dup(world, &own_comms[i]);
  on_all_threads(use_own_window);
  for (int i = 0; i < threads; ++i) MPI_Comm_free(&own_comms[i]);
}

#if MPI_VERSION >= 4
static int* partitioned_data;

static void fill_partition(int thread) {
  fill(partitioned_data + thread * medium, medium, rank + thread);
  MPI_Pready(thread, shared_requests[0]);
}

CASE_FOR(with_threads, each_thread_fills_a_partition) {
  int* in = blanks(threads * medium);
  partitioned_data = blanks(threads * medium);
  MPI_Psend_init(partitioned_data, threads, medium, MPI_INT, right, 0, world, MPI_INFO_NULL,
                 &shared_requests[0]);
  MPI_Precv_init(in, threads, medium, MPI_INT, left, 0, world, MPI_INFO_NULL, &shared_requests[1]);
  MPI_Startall(2, shared_requests);
  on_all_threads(fill_partition);
  MPI_Waitall(2, shared_requests, MPI_STATUSES_IGNORE);
  for (int i = 0; i < threads; ++i) CHECK_PATTERN(in + i * medium, medium, left + i);
  for (int i = 0; i < 2; ++i) MPI_Request_free(&shared_requests[i]);
}
#endif

static Window own_windows[threads];

// No cycle can form, since all take the locks in one order.
static void count_under_two_locks(int thread) {
  const MPI_Win window = own_windows[thread].handle;
  for (int round = 0; round < 20; ++round) {
    int count;
    for (int target = 0; target < 2; ++target) MPI_Win_lock(MPI_LOCK_EXCLUSIVE, target, 0, window);
    MPI_Get(&count, 1, MPI_INT, 1, 0, 1, MPI_INT, window);
    MPI_Win_flush(1, window);
    ++count;
    MPI_Put(&count, 1, MPI_INT, 1, 0, 1, MPI_INT, window);
    for (int target = 0; target < 2; ++target) MPI_Win_unlock(target, window);
  }
}

CASE_FOR(with_threads, each_thread_gets_its_locks_in_order) {
  if (size < 2 || !is_plait) return;
  for (int thread = 0; thread < threads; ++thread) own_windows[thread] = open_window(created, 1);
  on_all_threads(count_under_two_locks);
  for (int thread = 0; thread < threads; ++thread) {
    close_window(&own_windows[thread]);
    if (rank == 1) CHECK_EQUAL(*own_windows[thread].own, 20 * size - 1);
  }
}

static MPI_File common_file;

// The file has a part for each thread of each rank, and after those a log at the shared pointer.
static void use_common_file(int thread) {
  const int writer = rank * threads + thread;
  const MPI_Offset part = (MPI_Offset)writer * medium;
  int* in = blanks(medium);
  for (int round = 0; round < 5; ++round) {
    MPI_Request request;
    MPI_File_iwrite_at(common_file, part, pattern(medium, writer + round), medium, MPI_INT, &request);
    MPI_File_write_shared(common_file, &writer, 1, MPI_INT, MPI_STATUS_IGNORE);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_File_read_at(common_file, part, in, medium, MPI_INT, MPI_STATUS_IGNORE);
    CHECK_PATTERN(in, medium, writer + round);
  }
}

CASE_FOR(with_threads, threads_share_a_file) {
  const int writers = size * threads, log_start = writers * medium;
  const char* path = make_path();
  common_file = open_for_update(path);
  view_as_ints(common_file);
  MPI_File_seek_shared(common_file, log_start, MPI_SEEK_SET);
  on_all_threads(use_common_file);
  close_file(&common_file);
  const int* log = stored_ints(path, log_start + 5 * writers) + log_start;
  int entries[threads] = {0};
  for (int i = 0; i < 5 * writers; ++i) entries[log[i] % threads] += log[i] / threads == rank;
  for (int thread = 0; thread < threads; ++thread) CHECK_EQUAL(entries[thread], 5);
  remove_path(path);
}

static const char* own_paths[threads];

static void use_own_file(int thread) {
  int* in = blanks(medium);
  MPI_Info hints = hints_for(one_aggregator + thread % (tunings - 1), 4 * medium * size);
  MPI_File file;
  CHECK_DONE(
      MPI_File_open(own_comms[thread], own_paths[thread], MPI_MODE_CREATE | MPI_MODE_RDWR, hints, &file));
  view_interleaved(file, 10);
  CHECK_DONE(MPI_File_write_all(file, pattern(medium, rank + thread), medium, MPI_INT, MPI_STATUS_IGNORE));
  CHECK_DONE(MPI_File_read_at_all(file, 0, in, medium, MPI_INT, MPI_STATUS_IGNORE));
  CHECK_PATTERN(in, medium, rank + thread);
  CHECK_DONE(MPI_File_close(&file));
  MPI_Info_free(&hints);
}

CASE_FOR(with_threads, files_side_by_side) {
  for (int i = 0; i < threads; ++i) {
    MPI_Comm_dup(world, &own_comms[i]);
    own_paths[i] = make_path();
  }
  on_all_threads(use_own_file);
  for (int i = 0; i < threads; ++i) {
    MPI_Comm_free(&own_comms[i]);
    remove_path(own_paths[i]);
  }
}
