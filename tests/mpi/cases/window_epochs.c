// Every one-sided operation in every kind of epoch, and what synchronisation promises.
#include <sched.h>

#include "windows.h"

typedef enum {
  fence,
  post_and_wait,
  post_and_test,
  exclusive_lock,
  unchecked_lock,
  lock_all,
  flush,
  flush_all,
  flush_local,
  flush_local_all,
  epochs
} Epoch;

static void post_and_start(const Window* window) {
  MPI_Group origins = group_of_one(window, window->left), targets = group_of_one(window, window->right);
  MPI_Win_post(origins, 0, window->handle);
  MPI_Win_start(targets, 0, window->handle);
  MPI_Group_free(&origins);
  MPI_Group_free(&targets);
}

// For access to the right neighbour. An active target needs no barrier to keep early origins out.
static void begin(const Window* window, Epoch epoch) {
  if (epoch >= exclusive_lock) MPI_Barrier(window->comm);
  if (epoch == fence)
    MPI_Win_fence(MPI_MODE_NOPRECEDE, window->handle);
  else if (epoch == post_and_wait || epoch == post_and_test)
    post_and_start(window);
  else if (epoch == exclusive_lock)
    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, window->right, 0, window->handle);
  else if (epoch == unchecked_lock)
    MPI_Win_lock(MPI_LOCK_SHARED, window->right, MPI_MODE_NOCHECK, window->handle);
  else
    MPI_Win_lock_all(0, window->handle);
}

static void complete_at_origin(const Window* window, Epoch epoch) {
  MPI_Win handle = window->handle;
  if (epoch == fence) MPI_Win_fence(MPI_MODE_NOSUCCEED, handle);
  if (epoch == post_and_wait || epoch == post_and_test) MPI_Win_complete(handle);
  if (epoch == exclusive_lock || epoch == unchecked_lock) MPI_Win_unlock(window->right, handle);
  if (epoch == lock_all) MPI_Win_unlock_all(handle);
  if (epoch == flush) MPI_Win_flush(window->right, handle);
  if (epoch == flush_all) MPI_Win_flush_all(handle);
  if (epoch == flush_local) MPI_Win_flush_local(window->right, handle);
  if (epoch == flush_local_all) MPI_Win_flush_local_all(handle);
}

static void complete_at_target(const Window* window, Epoch epoch) {
  if (epoch == post_and_wait) MPI_Win_wait(window->handle);
  for (int is_over = epoch != post_and_test; !is_over; sched_yield()) MPI_Win_test(window->handle, &is_over);
  if (epoch >= flush_local) MPI_Win_flush(window->right, window->handle);
  if (epoch >= exclusive_lock) MPI_Barrier(window->comm);
}

// A part of the window, and a buffer at the origin, for each operation. A blank follows each part.
enum { to_put, to_get, to_add, to_swap, operations };
enum { most = 70000, all_parts = operations * (most + 1) + 2 };

typedef struct {
  const Window* window;
  int count;
  int* buffers[operations];
  int* swapped_out;
  MPI_Aint places[operations];
} Transfers;

// The arguments that the forms of an operation have in common.
#define ORIGIN(operation) transfers->buffers[operation], transfers->count, MPI_INT
#define RESULT transfers->swapped_out, transfers->count, MPI_INT
#define TARGET(operation) transfers->window->right, transfers->places[operation], transfers->count, MPI_INT

static void transfer_plainly(const Transfers* transfers) {
  MPI_Win handle = transfers->window->handle;
  MPI_Put(ORIGIN(to_put), TARGET(to_put), handle);
  MPI_Get(ORIGIN(to_get), TARGET(to_get), handle);
  MPI_Accumulate(ORIGIN(to_add), TARGET(to_add), MPI_SUM, handle);
  MPI_Get_accumulate(ORIGIN(to_swap), RESULT, TARGET(to_swap), MPI_REPLACE, handle);
}

static void check_and_spoil_buffers(const Transfers* transfers) {
  CHECK_PATTERN(transfers->buffers[to_get], transfers->count, transfers->window->right + to_get);
  CHECK_PATTERN(transfers->swapped_out, transfers->count, transfers->window->right + to_swap);
  for (int i = 0; i < operations; ++i)
    if (i != to_get) memset(transfers->buffers[i], 0, transfers->count * sizeof(int));
}

static void transfer_with_requests(const Transfers* transfers) {
  MPI_Win handle = transfers->window->handle;
  MPI_Request requests[operations];
  MPI_Rput(ORIGIN(to_put), TARGET(to_put), handle, &requests[to_put]);
  MPI_Rget(ORIGIN(to_get), TARGET(to_get), handle, &requests[to_get]);
  MPI_Raccumulate(ORIGIN(to_add), TARGET(to_add), MPI_SUM, handle, &requests[to_add]);
  MPI_Rget_accumulate(ORIGIN(to_swap), RESULT, TARGET(to_swap), MPI_REPLACE, handle, &requests[to_swap]);
  MPI_Waitall(operations, requests, MPI_STATUSES_IGNORE);
  check_and_spoil_buffers(transfers);
}

#if MPI_VERSION >= 4
static void transfer_in_large_forms(const Transfers* transfers) {
  MPI_Win handle = transfers->window->handle;
  MPI_Put_c(ORIGIN(to_put), TARGET(to_put), handle);
  MPI_Get_c(ORIGIN(to_get), TARGET(to_get), handle);
  MPI_Accumulate_c(ORIGIN(to_add), TARGET(to_add), MPI_SUM, handle);
  MPI_Get_accumulate_c(ORIGIN(to_swap), RESULT, TARGET(to_swap), MPI_REPLACE, handle);
}

static void transfer_in_large_forms_with_requests(const Transfers* transfers) {
  MPI_Win handle = transfers->window->handle;
  MPI_Request requests[operations];
  MPI_Rput_c(ORIGIN(to_put), TARGET(to_put), handle, &requests[to_put]);
  MPI_Rget_c(ORIGIN(to_get), TARGET(to_get), handle, &requests[to_get]);
  MPI_Raccumulate_c(ORIGIN(to_add), TARGET(to_add), MPI_SUM, handle, &requests[to_add]);
  MPI_Rget_accumulate_c(ORIGIN(to_swap), RESULT, TARGET(to_swap), MPI_REPLACE, handle, &requests[to_swap]);
  for (int is_over = 0; !is_over; sched_yield())
    MPI_Testall(operations, requests, &is_over, MPI_STATUSES_IGNORE);
  check_and_spoil_buffers(transfers);
}
#endif

static void check_epoch(const Window* window, Epoch epoch, int count, void (*transfer)(const Transfers*)) {
  enum { origin_seed = 100, to_increment = all_parts - 2, to_compare = all_parts - 1 };
  static int buffers[operations + 1][most];
  Transfers transfers = {.window = window, .count = count, .swapped_out = buffers[operations]};
  int* parts[operations];
  for (int i = 0; i < operations; ++i) {
    const int start = i * (count + 1);
    parts[i] = window->own + start;
    fill(parts[i], count, window->rank + i);
    parts[i][count] = -1;
    transfers.places[i] = place(window, window->right, start);
    transfers.buffers[i] = buffers[i];
    fill(buffers[i], count, origin_seed + window->rank + i);
  }
  memset(transfers.swapped_out, 0, count * sizeof(int));
  window->own[to_increment] = window->own[to_compare] = window->rank;
  const int step = 1000;
  int fetched[2] = {-1, -1};

  begin(window, epoch);
  transfer(&transfers);
  MPI_Fetch_and_op(&step, &fetched[0], MPI_INT, window->right, place(window, window->right, to_increment),
                   MPI_SUM, window->handle);
  MPI_Compare_and_swap(&step, &window->right, &fetched[1], MPI_INT, window->right,
                       place(window, window->right, to_compare), window->handle);
  complete_at_origin(window, epoch);
  check_and_spoil_buffers(&transfers);
  CHECK_INTS(fetched, window->right, window->right);
  complete_at_target(window, epoch);

  const int seed = origin_seed + window->left;
  for (int i = 0; i < count; ++i) parts[to_add][i] -= pattern_at(i, window->rank + to_add);
  for (int i = 0; i < operations; ++i) {
    CHECK_PATTERN(parts[i], count, (i == to_get ? window->rank : seed) + i);
    CHECK_EQUAL(parts[i][count], -1);
  }
  CHECK_INTS(window->own + to_increment, window->rank + step, step);
  if (epoch >= flush) MPI_Win_unlock_all(window->handle);
}

static void check_all_epochs(const Window* window) {
  for (Epoch epoch = fence; epoch < epochs; ++epoch) {
    check_epoch(window, epoch, 0, transfer_plainly);
    check_epoch(window, epoch, small, transfer_plainly);
    // To save time, the flavors take turns at the largest size.
    check_epoch(window, epoch, (epoch + window->flavor) % 2 == 0 ? most : medium, transfer_plainly);
  }
}

CASE(every_flavor_works_in_every_epoch) { on_every_flavor(all_parts, check_all_epochs); }

static void check_other_forms(const Window* window) {
  check_epoch(window, lock_all, 0, transfer_with_requests);
  check_epoch(window, exclusive_lock, small, transfer_with_requests);
  check_epoch(window, flush, most, transfer_with_requests);
#if MPI_VERSION >= 4
  check_epoch(window, fence, medium, transfer_in_large_forms);
  check_epoch(window, lock_all, medium, transfer_in_large_forms_with_requests);
#endif
}

CASE(operations_have_request_forms_and_large_forms) { on_every_flavor(all_parts, check_other_forms); }

static void put_rank_everywhere(const Window* window, int round) {
  for (int target = 0; target < window->size; ++target)
    MPI_Put(&window->rank, 1, MPI_INT, target, place(window, target, round * window->size + window->rank), 1,
            MPI_INT, window->handle);
}

static void check_ranks_arrived(const Window* window, int round) {
  for (int i = 0; i < window->size; ++i) CHECK_EQUAL(window->own[round * window->size + i], i);
}

static void reach_all_targets(const Window* window) {
  MPI_Win handle = window->handle;
  MPI_Group all;
  MPI_Win_get_group(handle, &all);
  MPI_Win_fence(0, handle);
  put_rank_everywhere(window, 0);
  MPI_Win_fence(MPI_MODE_NOSTORE, handle);
  check_ranks_arrived(window, 0);

  // The last fence opened no epoch, since no operation follows it.
  MPI_Win_post(all, MPI_MODE_NOCHECK, handle);
  MPI_Barrier(window->comm);
  MPI_Win_start(all, MPI_MODE_NOCHECK, handle);
  put_rank_everywhere(window, 1);
  MPI_Win_complete(handle);
  MPI_Win_wait(handle);
  check_ranks_arrived(window, 1);

  MPI_Barrier(window->comm);
  for (int target = 0; target < window->size; ++target) MPI_Win_lock(MPI_LOCK_SHARED, target, 0, handle);
  put_rank_everywhere(window, 2);
  MPI_Win_flush_all(handle);
  MPI_Barrier(window->comm);
  check_ranks_arrived(window, 2);
  for (int target = 0; target < window->size; ++target) MPI_Win_unlock(target, handle);
  MPI_Group_free(&all);
}

CASE(an_epoch_may_have_all_ranks_as_targets) { on_every_flavor(3 * size, reach_all_targets); }

static void synchronise_without_operations(const Window* window) {
  MPI_Win_post(MPI_GROUP_EMPTY, 0, window->handle);
  MPI_Win_start(MPI_GROUP_EMPTY, 0, window->handle);
  MPI_Win_complete(window->handle);
  MPI_Win_wait(window->handle);
  for (Epoch epoch = fence; epoch <= flush; ++epoch) {
    begin(window, epoch);
    complete_at_origin(window, epoch);
    complete_at_target(window, epoch);
  }
  MPI_Win_unlock_all(window->handle);
}

CASE(an_epoch_may_be_empty) { on_every_flavor(1, synchronise_without_operations); }

static int read_int(const Window* window, int target) {
  int value = 0;
  MPI_Get(&value, 1, MPI_INT, target, place(window, target, 0), 1, MPI_INT, window->handle);
  MPI_Win_flush(target, window->handle);
  return value;
}

static void write_int(const Window* window, int target, int value) {
  MPI_Put(&value, 1, MPI_INT, target, place(window, target, 0), 1, MPI_INT, window->handle);
  MPI_Win_flush(target, window->handle);
}

// The number starts at -1 and is even only while a writer holds the lock. Its owner uses loads and stores.
static void count_under_locks(const Window* window) {
  enum { rounds = 6 };
  for (int round = 0; round < rounds; ++round) {
    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, window->handle);
    for (int step = 0; step < 2; ++step) {
      if (window->rank == 0)
        ++window->own[0];
      else
        write_int(window, 0, read_int(window, 0) + 1);
      sched_yield();
    }
    MPI_Win_unlock(0, window->handle);

    const bool locks_all = (round + window->rank) % 2 == 0;
    locks_all ? MPI_Win_lock_all(0, window->handle) : MPI_Win_lock(MPI_LOCK_SHARED, 0, 0, window->handle);
    const int seen = read_int(window, 0);
    CHECK(seen % 2 != 0 && read_int(window, 0) == seen);
    locks_all ? MPI_Win_unlock_all(window->handle) : MPI_Win_unlock(0, window->handle);
  }
  MPI_Barrier(window->comm);
  if (window->rank == 0) CHECK_EQUAL(window->own[0], 2 * rounds * window->size - 1);
}

CASE(an_exclusive_lock_keeps_all_others_out) { on_every_flavor(1, count_under_locks); }

static void pass_token_while_spinning_on_sync(const Window* window) {
  const volatile int* token = window->own;
  MPI_Win_lock_all(0, window->handle);
  if (window->rank == 0) write_int(window, window->right, 1);
  for (; *token == -1; sched_yield()) MPI_Win_sync(window->handle);
  if (window->rank != 0) write_int(window, window->right, *token + 1);
  CHECK_EQUAL(*token, window->left + 1);
  MPI_Win_unlock_all(window->handle);
}

// The standard does not promise progress in MPI_Win_sync, but programs count on it.
CASE(a_rank_may_spin_on_sync) {
  if (is_plait) on_every_flavor(1, pass_token_while_spinning_on_sync);
}

static void hand_token_on(const Window* window, int token) {
  MPI_Win_lock(MPI_LOCK_EXCLUSIVE, window->right, 0, window->handle);
  write_int(window, window->right, token + 1);
  MPI_Win_unlock(window->right, window->handle);
}

static void pass_token_while_locking_oneself(const Window* window) {
  int token = -1;
  if (window->rank == 0) hand_token_on(window, 0);
  for (; token == -1; sched_yield()) {
    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, window->rank, 0, window->handle);
    MPI_Get(&token, 1, MPI_INT, window->rank, place(window, window->rank, 0), 1, MPI_INT, window->handle);
    MPI_Win_unlock(window->rank, window->handle);
  }
  if (window->rank != 0) hand_token_on(window, token);
  CHECK_EQUAL(token, window->left + 1);
}

CASE(a_rank_may_spin_on_its_own_lock) { on_every_flavor(1, pass_token_while_locking_oneself); }

static void serve_without_calling_mpi(const Window* window) {
  if (window->rank == 0) {
    while (__atomic_load_n(window->own, __ATOMIC_ACQUIRE) != window->size - 2) sched_yield();
    return;
  }
  MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, window->handle);
  write_int(window, 0, read_int(window, 0) + 1);
  MPI_Win_unlock(0, window->handle);
}

CASE(a_passive_target_need_not_call_mpi) {
  if (is_plait) on_every_flavor(1, serve_without_calling_mpi);
}

static void serve_between_local_operations(const Window* window) {
  MPI_Win_lock_all(0, window->handle);
  int arrivals = -1, one = 1;
  if (window->rank != 0)
    MPI_Accumulate(&one, 1, MPI_INT, 0, place(window, 0, 0), 1, MPI_INT, MPI_SUM, window->handle);
  while (window->rank == 0 && arrivals != window->size - 2) {
    MPI_Request request;
    int is_done = 0;
    MPI_Rget_accumulate(NULL, 0, MPI_INT, &arrivals, 1, MPI_INT, 0, place(window, 0, 0), 1, MPI_INT,
                        MPI_NO_OP, window->handle, &request);
    while (!is_done) MPI_Testall(1, &request, &is_done, MPI_STATUSES_IGNORE);
  }
  MPI_Win_unlock_all(window->handle);
}

CASE(a_rank_may_spin_on_calls_that_never_wait) {
  if (is_plait) on_every_flavor(1, serve_between_local_operations);
}

static void load_after_start(const Window* window) {
  MPI_Group left_one = group_of_one(window, window->left), right_one = group_of_one(window, window->right);
  MPI_Aint bytes;
  int unit, *theirs;
  MPI_Win_shared_query(window->handle, window->right, &bytes, &unit, &theirs);
  for (int round = 0; round < 20; ++round) {
    *window->own = round;
    MPI_Win_post(left_one, 0, window->handle);
    MPI_Win_start(right_one, 0, window->handle);
    CHECK_EQUAL(*theirs, round);
    MPI_Win_complete(window->handle);
    MPI_Win_wait(window->handle);
  }
  MPI_Group_free(&left_one);
  MPI_Group_free(&right_one);
}

CASE(a_start_on_shared_memory_waits_for_the_post) {
  Window window = open_window(shared, 1);
  load_after_start(&window);
  close_window(&window);
}

CASE(a_lock_on_the_null_process_allows_a_flush) {
  Window window = open_window(created, 1);
  MPI_Win_lock(MPI_LOCK_SHARED, MPI_PROC_NULL, 0, window.handle);
  if (is_plait) CHECK_EQUAL(MPI_Win_flush_all(window.handle), MPI_SUCCESS);
  MPI_Win_unlock(MPI_PROC_NULL, window.handle);
  close_window(&window);
}

CASE(freeing_waits_for_the_epochs_of_others) {
  Window window = open_window(created, medium);
  if (rank == size - 1) {
    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, window.handle);
    MPI_Put(pattern(medium, 1), medium, MPI_INT, 0, 0, medium, MPI_INT, window.handle);
    MPI_Win_unlock(0, window.handle);
  }
  close_window(&window);
  if (rank == 0) CHECK_PATTERN(window.own, medium, 1);
}
