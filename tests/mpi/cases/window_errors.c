// Wrong use of windows. Other libraries let much of it pass, so most cases are for Plait alone.
#include "windows.h"

static Window open_forgiving_window(Flavor flavor, int count) {
  const Window window = open_window(flavor, count);
  MPI_Win_set_errhandler(window.handle, MPI_ERRORS_RETURN);
  return window;
}

typedef enum { by_put, by_get, by_accumulate, by_get_accumulate, accesses } Access;

// The buffer holds `ints` numbers, as do `count` elements of the target's type.
static int access_right(const Window* window, Access access, int* buffer, int ints, MPI_Aint start, int count,
                        MPI_Datatype type) {
  const int target = window->right;
  MPI_Win handle = window->handle;
  if (access == by_put) return MPI_Put(buffer, ints, MPI_INT, target, start, count, type, handle);
  if (access == by_get) return MPI_Get(buffer, ints, MPI_INT, target, start, count, type, handle);
  if (access == by_accumulate)
    return MPI_Accumulate(buffer, ints, MPI_INT, target, start, count, type, MPI_SUM, handle);
  return MPI_Get_accumulate(pattern(ints, 1), ints, MPI_INT, buffer, ints, MPI_INT, target, start, count,
                            type, MPI_REPLACE, handle);
}

// Only the target knows what is attached to a dynamic window, so there the error may come late.
static void check_out_of_range(const Window* window, int code_of_call, bool flushes) {
  const int code_of_flush = flushes ? MPI_Win_flush(window->right, window->handle) : MPI_SUCCESS;
  const int code_of_unlock = MPI_Win_unlock(window->right, window->handle);
  if (window->flavor == dynamic && code_of_call == MPI_SUCCESS) {
    CHECK_CLASS(flushes ? code_of_flush : code_of_unlock, MPI_ERR_RMA_RANGE);
  } else {
    CHECK_CLASS(code_of_call, MPI_ERR_RMA_RANGE);
    CHECK(code_of_flush == MPI_SUCCESS && code_of_unlock == MPI_SUCCESS);
  }
}

static void lock_right(const Window* window) {
  CHECK_CLASS(MPI_Win_lock(MPI_LOCK_SHARED, window->right, 0, window->handle), MPI_SUCCESS);
}

static void check_refused(const Window* window, MPI_Aint start, int count, MPI_Datatype type) {
  int bytes = 0;
  MPI_Type_size(type, &bytes);
  const int ints = count * bytes / (int)sizeof(int);
  int* buffer = pattern(ints, 1);
  for (Access access = by_put; access < accesses; ++access) {
    lock_right(window);
    check_out_of_range(window, access_right(window, access, buffer, ints, start, count, type),
                       access % 2 == 0);
    CHECK_PATTERN(buffer, ints, 1);
  }
}

static void check_refused_atomics(const Window* window, MPI_Aint start) {
  const int blank = -1, out = 5;
  int in = 0;
  lock_right(window);
  check_out_of_range(
      window, MPI_Fetch_and_op(&out, &in, MPI_INT, window->right, start, MPI_SUM, window->handle), true);
  lock_right(window);
  check_out_of_range(
      window, MPI_Compare_and_swap(&out, &blank, &in, MPI_INT, window->right, start, window->handle), false);
  CHECK_EQUAL(in, 0);
}

static MPI_Datatype make_two_ints(int first, int second) {
  MPI_Datatype type;
  MPI_Type_create_indexed_block(2, 1, (int[]){first, second}, MPI_INT, &type);
  MPI_Type_commit(&type);
  return type;
}

CASE(an_access_outside_the_window_writes_nothing) {
  if (!is_plait) return;
  enum { count = 40000 };
  MPI_Datatype too_wide = make_two_ints(0, count), too_early = make_two_ints(-1, 0);
  for (Flavor flavor = created; flavor < flavors; ++flavor) {
    Window window = open_forgiving_window(flavor, count);
    const int target = window.right;
    check_refused(&window, place(&window, target, count - 1), 2, MPI_INT);
    check_refused(&window, place(&window, target, 1), count, MPI_INT);
    check_refused(&window, place(&window, target, -1), 2, MPI_INT);
    check_refused(&window, place(&window, target, 0), 1, too_wide);
    check_refused(&window, place(&window, target, 0), 1, too_early);
    // Times the unit of four bytes, this wraps round to 0.
    check_refused(&window, (MPI_Aint)1 << 62, 1, MPI_INT);
    check_refused_atomics(&window, place(&window, target, count));
    check_refused_atomics(&window, place(&window, target, -1));
    MPI_Barrier(window.comm);
    CHECK(is_blank(window.own, count));

    MPI_Win_fence(0, window.handle);
    MPI_Put(&window.rank, 1, MPI_INT, target, place(&window, target, count - 1), 1, MPI_INT, window.handle);
    CHECK_CLASS(MPI_Win_fence(0, window.handle), MPI_SUCCESS);
    CHECK_EQUAL(window.own[count - 1], window.left);
    close_window(&window);
  }
  MPI_Type_free(&too_wide);
  MPI_Type_free(&too_early);
}

CASE(detached_memory_is_outside_the_window) {
  if (!is_plait) return;
  int in = 0;
  Window window = open_forgiving_window(dynamic, small);
  const MPI_Aint start = place(&window, right, 0);
  lock_right(&window);
  CHECK_CLASS(access_right(&window, by_get, &in, 1, start, 1, MPI_INT), MPI_SUCCESS);
  CHECK_CLASS(MPI_Win_unlock(right, window.handle), MPI_SUCCESS);
  MPI_Barrier(world);
  MPI_Win_detach(window.handle, window.own);
  MPI_Barrier(world);
  check_refused(&window, start, small, MPI_INT);
  close_window(&window);
  CHECK(is_blank(window.own, small));
}

#define CHECK_OUT_OF_TURN(call) CHECK_CLASS(call, MPI_ERR_RMA_SYNC)
#define CHECK_IN_TURN(call) CHECK_CLASS(call, MPI_SUCCESS)

static void check_no_access(const Window* window) {
  const MPI_Aint start = place(window, window->right, 0);
  const int blank = -1;
  int out = 5, in = 0;
  MPI_Request request;
  for (Access access = by_put; access < accesses; ++access)
    CHECK_OUT_OF_TURN(access_right(window, access, &out, 1, start, 1, MPI_INT));
  CHECK_OUT_OF_TURN(MPI_Fetch_and_op(&out, &in, MPI_INT, window->right, start, MPI_SUM, window->handle));
  CHECK_OUT_OF_TURN(MPI_Compare_and_swap(&out, &blank, &in, MPI_INT, window->right, start, window->handle));
  CHECK_OUT_OF_TURN(MPI_Rput(&out, 1, MPI_INT, window->right, start, 1, MPI_INT, window->handle, &request));
}

CASE(an_access_needs_an_epoch_with_its_target) {
  for (Flavor flavor = created; is_plait && flavor < flavors; ++flavor) {
    Window window = open_forgiving_window(flavor, 1);
    check_no_access(&window);
    CHECK_IN_TURN(MPI_Win_fence(MPI_MODE_NOSUCCEED, window.handle));
    check_no_access(&window);
    CHECK_IN_TURN(MPI_Win_start(MPI_GROUP_EMPTY, 0, window.handle));
    check_no_access(&window);
    CHECK_IN_TURN(MPI_Win_complete(window.handle));
    CHECK_IN_TURN(MPI_Win_lock(MPI_LOCK_SHARED, window.rank, 0, window.handle));
    if (window.size > 1) check_no_access(&window);
    CHECK_IN_TURN(MPI_Win_unlock(window.rank, window.handle));
    check_no_access(&window);
    MPI_Barrier(window.comm);
    CHECK(is_blank(window.own, 1));
    close_window(&window);
  }
}

CASE(only_an_open_epoch_can_be_flushed_or_closed) {
  if (!is_plait) return;
  int is_over = 0;
  Window window = open_forgiving_window(allocated, 1);
  CHECK_OUT_OF_TURN(MPI_Win_unlock(right, window.handle));
  CHECK_OUT_OF_TURN(MPI_Win_unlock_all(window.handle));
  CHECK_OUT_OF_TURN(MPI_Win_flush(right, window.handle));
  CHECK_OUT_OF_TURN(MPI_Win_flush_all(window.handle));
  CHECK_OUT_OF_TURN(MPI_Win_flush_local(right, window.handle));
  CHECK_OUT_OF_TURN(MPI_Win_flush_local_all(window.handle));
  CHECK_OUT_OF_TURN(MPI_Win_complete(window.handle));
  CHECK_OUT_OF_TURN(MPI_Win_wait(window.handle));
  CHECK_OUT_OF_TURN(MPI_Win_test(window.handle, &is_over));
  close_window(&window);
}

static void check_no_other_epoch(Window* window) {
  CHECK_OUT_OF_TURN(MPI_Win_lock(MPI_LOCK_SHARED, right, 0, window->handle));
  CHECK_OUT_OF_TURN(MPI_Win_lock_all(0, window->handle));
  CHECK_OUT_OF_TURN(MPI_Win_start(MPI_GROUP_EMPTY, 0, window->handle));
  CHECK_OUT_OF_TURN(MPI_Win_fence(0, window->handle));
  CHECK_OUT_OF_TURN(MPI_Win_free(&window->handle));
}

CASE(epochs_do_not_nest) {
  if (!is_plait) return;
  Window window = open_forgiving_window(created, 1);
  lock_right(&window);
  check_no_other_epoch(&window);
  CHECK_OUT_OF_TURN(MPI_Win_unlock_all(window.handle));
  if (size > 1) CHECK_OUT_OF_TURN(MPI_Win_unlock(rank, window.handle));
  if (size > 1) CHECK_OUT_OF_TURN(MPI_Win_flush(rank, window.handle));
  CHECK_IN_TURN(MPI_Win_unlock(right, window.handle));

  CHECK_IN_TURN(MPI_Win_lock_all(0, window.handle));
  check_no_other_epoch(&window);
  CHECK_OUT_OF_TURN(MPI_Win_unlock(right, window.handle));
  CHECK_IN_TURN(MPI_Win_unlock_all(window.handle));

  CHECK_IN_TURN(MPI_Win_start(MPI_GROUP_EMPTY, 0, window.handle));
  check_no_other_epoch(&window);
  CHECK_IN_TURN(MPI_Win_complete(window.handle));

  MPI_Barrier(world);
  CHECK_IN_TURN(MPI_Win_post(MPI_GROUP_EMPTY, 0, window.handle));
  CHECK_OUT_OF_TURN(MPI_Win_post(MPI_GROUP_EMPTY, 0, window.handle));
  CHECK_OUT_OF_TURN(MPI_Win_free(&window.handle));
  CHECK_IN_TURN(MPI_Win_wait(window.handle));

  CHECK_IN_TURN(MPI_Win_fence(0, window.handle));
  CHECK_IN_TURN(MPI_Put(&rank, 1, MPI_INT, right, 0, 1, MPI_INT, window.handle));
  CHECK_OUT_OF_TURN(MPI_Win_lock(MPI_LOCK_SHARED, right, 0, window.handle));
  CHECK_OUT_OF_TURN(MPI_Win_flush(right, window.handle));
  CHECK_IN_TURN(MPI_Win_fence(0, window.handle));
  CHECK_EQUAL(window.own[0], left);
  close_window(&window);
}

CASE(attachments_need_a_dynamic_window_and_must_not_overlap) {
  if (!is_plait) return;
  int *memory = blanks(8), unit = 0;
  void* base = NULL;
  MPI_Aint bytes = 0;
  Window window = open_forgiving_window(allocated, 1);
  CHECK_CLASS(MPI_Win_attach(window.handle, memory, 4), MPI_ERR_RMA_FLAVOR);
  CHECK_CLASS(MPI_Win_detach(window.handle, memory), MPI_ERR_RMA_FLAVOR);
  close_window(&window);
  window = open_forgiving_window(dynamic, 1);
  CHECK_CLASS(MPI_Win_shared_query(window.handle, 0, &bytes, &unit, &base), MPI_ERR_RMA_FLAVOR);
  CHECK_CLASS(MPI_Win_attach(window.handle, memory, -1), MPI_ERR_SIZE);
  CHECK_CLASS(MPI_Win_attach(window.handle, memory + 2, 16), MPI_SUCCESS);
  CHECK_CLASS(MPI_Win_attach(window.handle, memory, 9), MPI_ERR_RMA_ATTACH);
  CHECK_CLASS(MPI_Win_attach(window.handle, memory, 32), MPI_ERR_RMA_ATTACH);
  CHECK_CLASS(MPI_Win_attach(window.handle, memory + 5, 8), MPI_ERR_RMA_ATTACH);
  CHECK(MPI_Win_detach(window.handle, memory) != MPI_SUCCESS);
  CHECK_CLASS(MPI_Win_attach(window.handle, memory, 8), MPI_SUCCESS);
  CHECK_CLASS(MPI_Win_attach(window.handle, memory + 6, 8), MPI_SUCCESS);
  close_window(&window);
}

static void keep_target(void* in, void* inout, int* count, MPI_Datatype* datatype) {
  (void)in, (void)inout, (void)count, (void)datatype;
}

CASE(bad_arguments_have_their_class) {
  if (!is_plait) return;
  enum { no_such_mode = 1 << 20, no_such_lock = 99 };
  const double real = 1;
  double old_real = 0;
  int in = 0;
  MPI_Op own_op;
  MPI_Op_create(keep_target, 1, &own_op);
  Window window = open_forgiving_window(allocated, 2);
  MPI_Win handle = window.handle;
  CHECK_CLASS(MPI_Win_lock(no_such_lock, 0, 0, handle), MPI_ERR_LOCKTYPE);
  CHECK_CLASS(MPI_Win_lock(MPI_LOCK_SHARED, size, 0, handle), MPI_ERR_RANK);
  CHECK_CLASS(MPI_Win_lock(MPI_LOCK_SHARED, 0, no_such_mode, handle), MPI_ERR_ASSERT);
  CHECK_CLASS(MPI_Win_lock_all(no_such_mode, handle), MPI_ERR_ASSERT);
  CHECK_CLASS(MPI_Win_fence(no_such_mode, handle), MPI_ERR_ASSERT);
  CHECK_CLASS(MPI_Win_post(MPI_GROUP_EMPTY, no_such_mode, handle), MPI_ERR_ASSERT);
  CHECK_CLASS(MPI_Win_start(MPI_GROUP_EMPTY, no_such_mode, handle), MPI_ERR_ASSERT);
  CHECK_CLASS(MPI_Win_post(MPI_GROUP_NULL, 0, handle), MPI_ERR_GROUP);
  CHECK_CLASS(MPI_Win_set_attr(handle, MPI_WIN_BASE, NULL), MPI_ERR_KEYVAL);
  CHECK_IN_TURN(MPI_Win_lock_all(0, handle));
  CHECK_CLASS(MPI_Put(&rank, 1, MPI_INT, size, 0, 1, MPI_INT, handle), MPI_ERR_RANK);
  CHECK_CLASS(MPI_Win_flush(size, handle), MPI_ERR_RANK);
  CHECK_CLASS(MPI_Put(&rank, -1, MPI_INT, 0, 0, -1, MPI_INT, handle), MPI_ERR_COUNT);
  CHECK_CLASS(MPI_Get(&in, 1, MPI_INT, 0, 0, 1, MPI_DATATYPE_NULL, handle), MPI_ERR_TYPE);
  CHECK_CLASS(MPI_Compare_and_swap(&real, &real, &old_real, MPI_DOUBLE, 0, 0, handle), MPI_ERR_TYPE);
  CHECK_CLASS(MPI_Accumulate(&rank, 1, MPI_INT, 0, 0, 1, MPI_INT, own_op, handle), MPI_ERR_OP);
  CHECK_CLASS(MPI_Fetch_and_op(&rank, &in, MPI_INT, 0, 0, own_op, handle), MPI_ERR_OP);
  CHECK_CLASS(MPI_Accumulate(&real, 1, MPI_DOUBLE, 0, 0, 1, MPI_DOUBLE, MPI_BAND, handle), MPI_ERR_OP);
  CHECK_IN_TURN(MPI_Win_unlock_all(handle));
  MPI_Barrier(world);
  CHECK(is_blank(window.own, 2));
  close_window(&window);
  MPI_Op_free(&own_op);
}

CASE(the_null_window_is_refused) {
  MPI_Win none = MPI_WIN_NULL;
  MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
  MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
  CHECK_CLASS(MPI_Win_fence(0, none), MPI_ERR_WIN);
  CHECK_CLASS(MPI_Put(&rank, 1, MPI_INT, 0, 0, 1, MPI_INT, none), MPI_ERR_WIN);
  CHECK_CLASS(MPI_Win_free(&none), MPI_ERR_WIN);
  MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_ARE_FATAL);
  MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_ARE_FATAL);
}

CASE(a_window_that_cannot_be_made_fails_on_all_ranks) {
  if (!is_plait) return;
  const MPI_Aint bytes = rank == size - 1 ? (MPI_Aint)1 << 46 : 8;
  void* own = NULL;
  MPI_Win handle;
  MPI_Comm_set_errhandler(world, MPI_ERRORS_RETURN);
  CHECK_CLASS(MPI_Win_create(blanks(1), -1, 1, MPI_INFO_NULL, world, &handle), MPI_ERR_SIZE);
  CHECK_CLASS(MPI_Win_create(blanks(1), 4, 0, MPI_INFO_NULL, world, &handle), MPI_ERR_DISP);
  CHECK_CLASS(MPI_Win_allocate(-1, 1, MPI_INFO_NULL, world, &own, &handle), MPI_ERR_SIZE);
  CHECK_CLASS(MPI_Win_allocate(4, -1, MPI_INFO_NULL, world, &own, &handle), MPI_ERR_DISP);
  CHECK_CLASS(MPI_Win_allocate(bytes, 1, MPI_INFO_NULL, world, &own, &handle), MPI_ERR_NO_MEM);
  CHECK_CLASS(MPI_Win_allocate(8, 1, MPI_INFO_NULL, world, &own, &handle), MPI_SUCCESS);
  MPI_Win_free(&handle);
}
