// Making windows, and what can be asked of them and attached to them.
#include "windows.h"

static void* window_attribute(MPI_Win window, int key) {
  void* value = NULL;
  int is_set = 0;
  MPI_Win_get_attr(window, key, &value, &is_set);
  CHECK(is_set);
  return value;
}

static void check_predefined_attributes(const Window* window) {
  const int names[flavors] = {MPI_WIN_FLAVOR_CREATE, MPI_WIN_FLAVOR_ALLOCATE, MPI_WIN_FLAVOR_SHARED,
                              MPI_WIN_FLAVOR_DYNAMIC};
  const bool has_segment = window->flavor != dynamic;
  CHECK_EQUAL(*(int*)window_attribute(window->handle, MPI_WIN_CREATE_FLAVOR), names[window->flavor]);
  CHECK_EQUAL(*(int*)window_attribute(window->handle, MPI_WIN_MODEL), MPI_WIN_UNIFIED);
  CHECK(window_attribute(window->handle, MPI_WIN_BASE) == (has_segment ? window->own : MPI_BOTTOM));
  CHECK_EQUAL(*(MPI_Aint*)window_attribute(window->handle, MPI_WIN_SIZE),
              has_segment ? 4 * window->count : 0);
  CHECK_EQUAL(*(int*)window_attribute(window->handle, MPI_WIN_DISP_UNIT), has_segment ? 4 : 1);
}

CASE(every_flavor_describes_itself) { on_every_flavor(small + rank, check_predefined_attributes); }

// Every third rank exposes nothing.
static int ints_of(int owner) { return owner % 3 == 1 ? 0 : 8 + owner; }
static int unit_of(int owner) { return 1 << (owner + 2) % 5; }

static void check_uneven_segments(MPI_Win window, int* own) {
  enum { offset = 16, index = offset / sizeof(int) };
  int* last = blanks(size);
  CHECK_EQUAL(*(int*)window_attribute(window, MPI_WIN_DISP_UNIT), unit_of(rank));
  fill(own, ints_of(rank), rank);
  MPI_Win_fence(0, window);
  for (int target = 0; target < size; ++target) {
    const int count = ints_of(target) == 0 ? 0 : 1;
    MPI_Get(&last[target], count, MPI_INT, target, count * offset / unit_of(target), count, MPI_INT, window);
  }
  MPI_Win_fence(0, window);
  for (int target = 0; target < size; ++target)
    CHECK_EQUAL(last[target], ints_of(target) == 0 ? -1 : pattern_at(index, target));
  MPI_Win_free(&window);
}

CASE(sizes_and_units_differ_by_rank) {
  const MPI_Aint bytes = ints_of(rank) * (MPI_Aint)sizeof(int);
  int* own = bytes == 0 ? NULL : scratch(bytes);
  MPI_Win window;
  MPI_Win_create(own, bytes, unit_of(rank), MPI_INFO_NULL, world, &window);
  check_uneven_segments(window, own);
  MPI_Win_allocate(bytes, unit_of(rank), MPI_INFO_NULL, world, &own, &window);
  check_uneven_segments(window, own);
#if MPI_VERSION >= 4
  own = scratch(bytes);
  MPI_Win_create_c(own, bytes, unit_of(rank), MPI_INFO_NULL, world, &window);
  check_uneven_segments(window, own);
  MPI_Win_allocate_c(bytes, unit_of(rank), MPI_INFO_NULL, world, &own, &window);
  check_uneven_segments(window, own);
#endif
}

CASE(a_window_may_be_empty_everywhere) {
  void* own = NULL;
  MPI_Comm host = make_host_communicator();
  MPI_Win windows[3];
  MPI_Win_create(NULL, 0, 1, MPI_INFO_NULL, world, &windows[0]);
  MPI_Win_allocate(0, 1, MPI_INFO_NULL, world, &own, &windows[1]);
  MPI_Win_allocate_shared(0, 1, MPI_INFO_NULL, host, &own, &windows[2]);
  MPI_Aint bytes = -1;
  int unit = 0;
  MPI_Win_shared_query(windows[2], MPI_PROC_NULL, &bytes, &unit, &own);
  CHECK_EQUAL(bytes, 0);
  for (int i = 0; i < LENGTH(windows); ++i) {
    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, windows[i]);
    MPI_Put(NULL, 0, MPI_INT, 0, 0, 0, MPI_INT, windows[i]);
    MPI_Win_unlock(0, windows[i]);
    MPI_Win_free(&windows[i]);
  }
  MPI_Comm_free(&host);
}

typedef struct {
  int* base;
  MPI_Aint bytes;
  int unit;
} Segment;

static Segment segment_of(MPI_Win window, int owner) {
  Segment segment = {NULL, -1, -1};
  MPI_Win_shared_query(window, owner, &segment.bytes, &segment.unit, &segment.base);
  return segment;
}

// Rank 0 is among the empty ones, unless it is alone.
static int shared_ints_of(int owner, int owners) { return ints_of(owners == 1 ? 0 : owner + 1); }

static void check_shared_segments(MPI_Info info, bool is_contiguous) {
  MPI_Comm host = make_host_communicator();
  const int self = rank_in(host), owners = size_of(host), count = shared_ints_of(self, owners);
  int* own = NULL;
  MPI_Win window;
  MPI_Win_allocate_shared(count * (MPI_Aint)sizeof(int), unit_of(self), info, host, &own, &window);
  MPI_Win_lock_all(MPI_MODE_NOCHECK, window);
  fill(own, count, self);
  MPI_Win_sync(window);
  MPI_Barrier(host);
  MPI_Win_sync(window);
  const int* next = segment_of(window, MPI_PROC_NULL).base;
  CHECK(next == segment_of(window, owners == 1 ? 0 : 1).base);
  CHECK((uintptr_t)next % 64 == 0 || !is_plait);
  for (int owner = 0; owner < owners; ++owner) {
    const Segment segment = segment_of(window, owner);
    const int ints = shared_ints_of(owner, owners);
    if (is_contiguous || is_plait) CHECK_EQUAL(segment.bytes, 4LL * ints);
    if (ints == 0) continue;
    CHECK_EQUAL(segment.unit, unit_of(owner));
    CHECK_PATTERN(segment.base, ints, owner);
    CHECK(segment.base == own || owner != self);
    CHECK(segment.base == next || !is_contiguous);
    next = segment.base + ints;
  }
  MPI_Win_unlock_all(window);
  MPI_Win_free(&window);
  MPI_Comm_free(&host);
}

CASE(shared_segments_follow_each_other) { check_shared_segments(MPI_INFO_NULL, true); }

CASE(shared_segments_may_lie_apart) {
  MPI_Info info;
  MPI_Info_create(&info);
  MPI_Info_set(info, "alloc_shared_noncontig", "true");
  check_shared_segments(info, false);
  MPI_Info_free(&info);
}

#if MPI_VERSION >= 4
CASE(a_shared_window_has_large_forms) {
  MPI_Comm host = make_host_communicator();
  void *own = NULL, *base = NULL;
  MPI_Aint bytes = 0, unit = 0;
  MPI_Win window;
  MPI_Win_allocate_shared_c(24, 8, MPI_INFO_NULL, host, &own, &window);
  MPI_Win_shared_query_c(window, rank_in(host), &bytes, &unit, &base);
  CHECK(bytes == 24 && unit == 8 && base == own);
  MPI_Win_free(&window);
  MPI_Comm_free(&host);
}
#endif

CASE(other_flavors_show_a_segment_whole_or_not_at_all) {
  for (Flavor flavor = created; is_plait && flavor <= allocated; ++flavor) {
    Window window = open_window(flavor, small);
    fill(window.own, small, rank);
    MPI_Barrier(world);
    for (int owner = 0; owner < size; ++owner) {
      const Segment segment = segment_of(window.handle, owner);
      if (segment.bytes == 0) continue;
      CHECK_EQUAL(segment.bytes, 4 * small);
      CHECK_PATTERN(segment.base, small, owner);
    }
    close_window(&window);
  }
}

CASE(a_window_outlives_its_communicator_and_keeps_its_order) {
  int own = -1, relation = MPI_UNEQUAL;
  MPI_Comm reversed;
  MPI_Group of_comm, of_window;
  MPI_Win window;
  MPI_Comm_split(world, 0, -rank, &reversed);
  MPI_Comm_group(reversed, &of_comm);
  MPI_Win_create(&own, sizeof own, 1, MPI_INFO_NULL, reversed, &window);
  MPI_Comm_free(&reversed);
  MPI_Win_get_group(window, &of_window);
  MPI_Group_compare(of_comm, of_window, &relation);
  CHECK_EQUAL(relation, MPI_IDENT);
  MPI_Win_fence(0, window);
  MPI_Put(&rank, 1, MPI_INT, rank, 0, 1, MPI_INT, window);
  MPI_Win_fence(0, window);
  CHECK_EQUAL(own, size - 1 - rank);
  MPI_Win_free(&window);
  MPI_Group_free(&of_window);
  MPI_Group_free(&of_comm);
}

CASE(many_windows_may_cover_the_same_memory) {
  enum { count = 12 };
  int* own = blanks(count);
  MPI_Win windows[count];
  for (int i = 0; i < count; ++i)
    MPI_Win_create(own + i, (count - i) * (MPI_Aint)sizeof(int), 1, MPI_INFO_NULL, world, &windows[i]);
  const int* out = pattern(count, rank);
  for (int i = 0; i < count; ++i) {
    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, right, 0, windows[i]);
    MPI_Put(&out[i], 1, MPI_INT, right, 0, 1, MPI_INT, windows[i]);
  }
  for (int i = 0; i < count; ++i) MPI_Win_unlock(right, windows[i]);
  for (int i = 0; i < count; ++i) MPI_Win_free(&windows[i * 5 % count]);
  CHECK_PATTERN(own, count, left);
}

// Each attachment is one int, with a gap after it, so hundreds share a page.
CASE(a_thousand_attachments_come_and_go) {
  const int count = is_plait ? 1000 : 30, span = 2 * count;
  int* memory = blanks(span);
  const int* out = pattern(span, rank);
  MPI_Aint start = 0;
  MPI_Win window;
  MPI_Win_create_dynamic(MPI_INFO_NULL, world, &window);
  MPI_Get_address(memory, &start);
  MPI_Sendrecv_replace(&start, 1, MPI_AINT, left, 0, right, 0, world, MPI_STATUS_IGNORE);
  for (int parity = 0; parity < 2; ++parity) {
    for (int i = 0; i < count; ++i) MPI_Win_attach(window, &memory[i * 7 % count * 2 + parity], sizeof(int));
    MPI_Win_fence(0, window);
    for (int i = parity; i < span; i += 2)
      MPI_Put(&out[i], 1, MPI_INT, right, MPI_Aint_add(start, i * (MPI_Aint)sizeof(int)), 1, MPI_INT, window);
    MPI_Win_fence(0, window);
    for (int i = parity; i < span; i += 2) MPI_Win_detach(window, &memory[i]);
  }
  CHECK_PATTERN(memory, span, left);
  MPI_Win_free(&window);
}

static int add_to_deleted(MPI_Win window, int key, void* value, void* deleted) {
  CHECK(window != MPI_WIN_NULL && key != MPI_KEYVAL_INVALID);
  *(int*)deleted += *(int*)value;
  return MPI_SUCCESS;
}

CASE(attributes_are_deleted_when_replaced_removed_or_freed) {
  int values[] = {1, 10, 100}, deleted = 0, key, plain_key, is_set = 1;
  void* value = NULL;
  Window window = open_window(allocated, 1);
  MPI_Win_create_keyval(MPI_WIN_NULL_COPY_FN, add_to_deleted, &key, &deleted);
  MPI_Win_create_keyval(MPI_WIN_DUP_FN, MPI_WIN_NULL_DELETE_FN, &plain_key, NULL);
  MPI_Win_set_attr(window.handle, key, &values[0]);
  MPI_Win_set_attr(window.handle, plain_key, &deleted);
  MPI_Win_set_attr(window.handle, key, &values[1]);
  CHECK(deleted == 1 && window_attribute(window.handle, key) == &values[1]);
  MPI_Win_delete_attr(window.handle, key);
  MPI_Win_get_attr(window.handle, key, &value, &is_set);
  CHECK(deleted == 11 && !is_set && window_attribute(window.handle, plain_key) == &deleted);
  MPI_Win_set_attr(window.handle, key, &values[2]);
  MPI_Win_free_keyval(&key);
  MPI_Win_free_keyval(&plain_key);
  CHECK(deleted == 11 && key == MPI_KEYVAL_INVALID);
  close_window(&window);
  CHECK_EQUAL(deleted, 111);
}

static int fail_once(MPI_Win window, int key, void* value, void* has_failed) {
  (void)window, (void)key, (void)value;
  return (*(int*)has_failed)++ == 0 ? MPI_ERR_OTHER : MPI_SUCCESS;
}

CASE(one_rank_may_free_again_after_a_callback_failed) {
  if (!is_plait) return;
  MPI_Win window;
  int key, has_failed = rank;
  MPI_Win_create_dynamic(MPI_INFO_NULL, world, &window);
  MPI_Win_set_errhandler(window, MPI_ERRORS_RETURN);
  MPI_Win_create_keyval(MPI_WIN_NULL_COPY_FN, fail_once, &key, &has_failed);
  MPI_Win_set_attr(window, key, NULL);
  if (rank == 0) CHECK_EQUAL(MPI_Win_free(&window), MPI_ERR_OTHER);
  if (rank == 0) CHECK_EQUAL(MPI_Win_fence(0, window), MPI_ERR_RMA_SYNC);
  CHECK_EQUAL(MPI_Win_free(&window), MPI_SUCCESS);
  MPI_Win_free_keyval(&key);
}

CASE(an_allocated_window_is_aligned_as_asked) {
  if (!is_plait) return;
  MPI_Info hints;
  MPI_Win window;
  int* own;
  MPI_Info_create(&hints);
  MPI_Info_set(hints, "mpi_minimum_memory_alignment", "1048576");
  MPI_Win_allocate(sizeof *own, sizeof *own, hints, world, &own, &window);
  CHECK_EQUAL((MPI_Aint)own % 1048576, 0);
  MPI_Win_fence(0, window);
  MPI_Put(&rank, 1, MPI_INT, right, 0, 1, MPI_INT, window);
  MPI_Win_fence(0, window);
  CHECK_EQUAL(*own, left);
  MPI_Win_free(&window);
  MPI_Info_free(&hints);
}

CASE(a_window_has_a_name_and_a_fortran_handle) {
  char name[MPI_MAX_OBJECT_NAME];
  int length = -1;
  Window window = open_window(allocated, 1);
  MPI_Win_get_name(window.handle, name, &length);
  CHECK((length == 0 && name[0] == '\0') || !is_plait);
  MPI_Win_set_name(window.handle, "the halo");
  MPI_Win_get_name(window.handle, name, &length);
  CHECK(length == 8 && strcmp(name, "the halo") == 0);
#ifdef MPI_ABI_VERSION
  CHECK(MPI_Win_fromint(MPI_Win_toint(window.handle)) == window.handle);
#else
  CHECK(MPI_Win_f2c(MPI_Win_c2f(window.handle)) == window.handle);
#endif
  close_window(&window);
}

static const char* hint_of(MPI_Win window, const char* key) {
  char* value = scratch(MPI_MAX_INFO_VAL + 1);
  int is_set = 0;
  MPI_Info info;
  MPI_Win_get_info(window, &info);
  MPI_Info_get(info, key, MPI_MAX_INFO_VAL, value, &is_set);
  MPI_Info_free(&info);
  return is_set ? value : "unset";
}

CASE(hints_are_kept_and_unknown_ones_do_no_harm) {
  void* own = NULL;
  MPI_Info info;
  MPI_Win window;
  MPI_Info_create(&info);
  MPI_Info_set(info, "no_locks", "true");
  MPI_Info_set(info, "colour", "green");
  MPI_Win_allocate(8, 1, info, world, &own, &window);
  MPI_Info_free(&info);
  if (is_plait) CHECK_TEXT(hint_of(window, "accumulate_ordering"), "waw");
  MPI_Info_create(&info);
  MPI_Info_set(info, "accumulate_ordering", "none");
  MPI_Win_set_info(window, info);
  MPI_Info_free(&info);
  if (is_plait) CHECK_TEXT(hint_of(window, "no_locks"), "true");
  MPI_Win_free(&window);
}

static MPI_Win failed_window;
static int failed_code;

static void note_window_failure(MPI_Win* window, int* code, ...) {
  failed_window = *window;
  failed_code = *code;
}

CASE(a_window_has_a_handler_of_its_own) {
  MPI_Errhandler handler, found;
  MPI_Comm_set_errhandler(world, MPI_ERRORS_RETURN);
  Window window = open_window(allocated, 1);
  MPI_Win_get_errhandler(window.handle, &found);
  CHECK(found == MPI_ERRORS_ARE_FATAL);
  MPI_Errhandler_free(&found);
  MPI_Win_create_errhandler(note_window_failure, &handler);
  MPI_Win_set_errhandler(window.handle, handler);
  MPI_Win_get_errhandler(window.handle, &found);
  CHECK(found == handler);
  MPI_Errhandler_free(&found);
  MPI_Errhandler_free(&handler);
  MPI_Win_fence(0, window.handle);
  const int code = MPI_Put(&rank, 1, MPI_INT, size, 0, 1, MPI_INT, window.handle);
  CHECK(code == failed_code || !is_plait);
  CHECK(failed_window == window.handle && class_of(failed_code) == MPI_ERR_RANK);
  CHECK_EQUAL(MPI_Win_call_errhandler(window.handle, MPI_ERR_OTHER), MPI_SUCCESS);
  CHECK_EQUAL(failed_code, MPI_ERR_OTHER);
  close_window(&window);
}
