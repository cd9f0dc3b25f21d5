// What one-sided operations do to the data: datatypes, operators, order and atomicity.
#include "windows.h"

// The ints at first, first + stride, and so on. The lower bound is that of the first.
typedef struct {
  int first, stride;
} Spacing;

static MPI_Datatype make_spaced(Spacing spacing, int count) {
  MPI_Datatype vector, shifted;
  MPI_Type_vector(count, 1, spacing.stride, MPI_INT, &vector);
  MPI_Type_create_hindexed_block(1, 1, (MPI_Aint[]){spacing.first * (MPI_Aint)sizeof(int)}, vector, &shifted);
  MPI_Type_commit(&shifted);
  MPI_Type_free(&vector);
  return shifted;
}

// Every buffer is passed by the address of its int at `margin`, so that lower bounds can be negative.
enum { margin = 8, most_spaced = 20000, spaced_span = 3 * most_spaced + 2 * margin };

static int span_of(int count) { return 3 * count + 2 * margin; }

// Blanks, but for a multiple of the pattern where the spacing says.
static int* spaced_pattern(Spacing spacing, int count, int seed, int factor) {
  int* numbers = blanks(span_of(count));
  for (int i = 0; i < count; ++i)
    numbers[margin + spacing.first + i * spacing.stride] = factor * pattern_at(i, seed);
  return numbers;
}

static bool is_spaced_pattern(const int* numbers, Spacing spacing, int count, int seed, int factor) {
  return memcmp(numbers, spaced_pattern(spacing, count, seed, factor), span_of(count) * sizeof(int)) == 0;
}

static void check_spacings(const Window* window, Spacing here, Spacing there, int count) {
  const int target = window->right, span = span_of(count);
  const MPI_Aint start = place(window, target, margin);
  const int* out = spaced_pattern(here, count, window->rank, 1) + margin;
  int *fetched = blanks(span), *got = blanks(span);
  memset(window->own, 0xff, span * sizeof(int));
  MPI_Win_fence(0, window->handle);
  for (int step = 0; step < 3; ++step) {
    MPI_Datatype origin_type = make_spaced(here, count), target_type = make_spaced(there, count);
    if (step == 0) MPI_Put(out, 1, origin_type, target, start, 1, target_type, window->handle);
    if (step == 1) {
      MPI_Accumulate(out, 1, origin_type, target, start, 1, target_type, MPI_SUM, window->handle);
      MPI_Get_accumulate(out, 1, origin_type, fetched + margin, 1, target_type, target, start, 1, target_type,
                         MPI_SUM, window->handle);
    }
    if (step == 2) MPI_Get(got + margin, 1, origin_type, target, start, 1, target_type, window->handle);
    MPI_Type_free(&origin_type);
    MPI_Type_free(&target_type);
    MPI_Win_fence(0, window->handle);
  }
  CHECK(is_spaced_pattern(fetched, there, count, window->rank, 2));
  CHECK(is_spaced_pattern(got, here, count, window->rank, 3));
  CHECK(is_spaced_pattern(window->own, there, count, window->left, 3));
}

static void check_derived_types(const Window* window) {
  const Spacing dense = {0, 1}, late = {5, 1}, early_and_sparse = {-3, 2}, late_and_sparse = {2, 3};
  check_spacings(window, late, (Spacing){-2, 1}, small);
  check_spacings(window, late_and_sparse, early_and_sparse, small);
  check_spacings(window, dense, late_and_sparse, medium);
  check_spacings(window, early_and_sparse, late, medium);
  check_spacings(window, early_and_sparse, late_and_sparse, most_spaced);
}

CASE(either_side_may_have_a_datatype_that_is_freed_at_once) {
  on_every_flavor(spaced_span, check_derived_types);
}

static void transpose_from_absolute_addresses(const Window* window) {
  enum { side = 3, cells = side * side };
  const int rows[cells] = {0, 1, 2, 3, 4, 5, 6, 7, 8};
  MPI_Aint address = 0;
  MPI_Datatype absolute, column, narrow_column;
  MPI_Get_address(rows, &address);
  MPI_Type_create_hindexed_block(1, cells, &address, MPI_INT, &absolute);
  MPI_Type_vector(side, 1, side, MPI_INT, &column);
  MPI_Type_create_resized(column, 0, sizeof(int), &narrow_column);
  MPI_Type_commit(&absolute);
  MPI_Type_commit(&narrow_column);
  MPI_Win_fence(0, window->handle);
  MPI_Put(MPI_BOTTOM, 1, absolute, window->right, place(window, window->right, 0), side, narrow_column,
          window->handle);
  MPI_Win_fence(0, window->handle);
  CHECK_INTS(window->own, 0, 3, 6, 1, 4, 7, 2, 5, 8);
  MPI_Type_free(&absolute);
  MPI_Type_free(&column);
  MPI_Type_free(&narrow_column);
}

CASE(target_elements_may_interleave) { on_every_flavor(9, transpose_from_absolute_addresses); }

typedef struct {
  double value;
  int index;
} Located;

enum { pairs = 700 };

static void find_maxima(const Window* window) {
  Located *own = (Located*)window->own, *offers = scratch(pairs * sizeof(Located));
  for (int i = 0; i < pairs; ++i) {
    own[i] = (Located){-1, -1};
    offers[i] = (Located){i % 2 == 0 ? 0.5 : (window->rank + i) % window->size, window->rank};
  }
  MPI_Win_fence(0, window->handle);
  MPI_Accumulate(offers, pairs, MPI_DOUBLE_INT, 0, place(window, 0, 0), pairs, MPI_DOUBLE_INT, MPI_MAXLOC,
                 window->handle);
  MPI_Win_fence(0, window->handle);
  for (int i = 0; window->rank == 0 && i < pairs; ++i) {
    const int last = window->size - 1;
    CHECK(own[i].value == (i % 2 == 0 ? 0.5 : last));
    CHECK_EQUAL(own[i].index, i % 2 == 0 ? 0 : last - i % window->size);
  }
}

CASE(maxloc_works_on_pairs_with_padding) {
  on_every_flavor(pairs * sizeof(Located) / sizeof(int), find_maxima);
}

static void apply_each_operator(const Window* window) {
  const struct {
    MPI_Op op;
    int operand, result;
  } steps[] = {{MPI_REPLACE, 6, 6}, {MPI_NO_OP, 99, 6}, {MPI_SUM, 4, 10},   {MPI_PROD, 3, 30},
               {MPI_MAX, 45, 45},   {MPI_MIN, 29, 29},  {MPI_BAND, 14, 12}, {MPI_BOR, 5, 13},
               {MPI_BXOR, 6, 11},   {MPI_LAND, 2, 1},   {MPI_LXOR, 7, 0},   {MPI_LOR, 8, 1}};
  const MPI_Aint start = place(window, window->right, 0);
  int before[LENGTH(steps)], last = -1;
  MPI_Win_lock(MPI_LOCK_SHARED, window->right, 0, window->handle);
  for (int i = 0; i < LENGTH(steps); ++i)
    MPI_Fetch_and_op(&steps[i].operand, &before[i], MPI_INT, window->right, start, steps[i].op,
                     window->handle);
  // MPI_NO_OP ignores the origin's arguments.
  MPI_Get_accumulate(NULL, 0, MPI_DATATYPE_NULL, &last, 1, MPI_INT, window->right, start, 1, MPI_INT,
                     MPI_NO_OP, window->handle);
  MPI_Win_unlock(window->right, window->handle);
  for (int i = 0; i < LENGTH(steps); ++i) CHECK_EQUAL(before[i], i == 0 ? -1 : steps[i - 1].result);
  CHECK_EQUAL(last, 1);
}

CASE(operators_apply_in_the_order_of_the_calls) { on_every_flavor(1, apply_each_operator); }

static void swap_each_width(const Window* window) {
  const MPI_Datatype types[] = {MPI_INT8_T, MPI_INT16_T, MPI_INT32_T, MPI_INT64_T};
  const int64_t blank = -1, zero = 0;
  int64_t refused[LENGTH(types)] = {0}, accepted[LENGTH(types)] = {0};
  MPI_Win_fence(0, window->handle);
  for (int i = 0; i < LENGTH(types); ++i) {
    const MPI_Aint start = place(window, window->right, 2 * i);
    MPI_Compare_and_swap(&zero, &zero, &refused[i], types[i], window->right, start, window->handle);
    MPI_Compare_and_swap(&zero, &blank, &accepted[i], types[i], window->right, start, window->handle);
  }
  MPI_Win_fence(0, window->handle);
  for (int i = 0; i < LENGTH(types); ++i) {
    int64_t fetched = 0, stored = -1;
    memset(&fetched, 0xff, 1 << i);
    memset(&stored, 0, 1 << i);
    CHECK_EQUAL(refused[i], fetched);
    CHECK_EQUAL(accepted[i], fetched);
    CHECK(memcmp((int64_t*)window->own + i, &stored, sizeof stored) == 0);
  }
}

CASE(compare_and_swap_touches_only_its_own_bytes) { on_every_flavor(8, swap_each_width); }

static void elect_one(const Window* window) {
  const int nobody = -1;
  int holder = 0, winners = 0;
  MPI_Win_lock_all(0, window->handle);
  MPI_Compare_and_swap(&window->rank, &nobody, &holder, MPI_INT, 0, place(window, 0, 0), window->handle);
  MPI_Win_unlock_all(window->handle);
  MPI_Allreduce((int[]){holder == nobody}, &winners, 1, MPI_INT, MPI_SUM, window->comm);
  CHECK_EQUAL(winners, 1);
}

CASE(compare_and_swap_has_one_winner) { on_every_flavor(1, elect_one); }

enum { long_run = 100000 };

static void follow_large_with_small(const Window* window) {
  enum { last = long_run - 1 };
  const int target = window->right, step = 5;
  const MPI_Aint end = place(window, target, last);
  int seen = 0;
  MPI_Win_lock(MPI_LOCK_SHARED, target, 0, window->handle);
  MPI_Accumulate(pattern(long_run, 1), long_run, MPI_INT, target, place(window, target, 0), long_run, MPI_INT,
                 MPI_REPLACE, window->handle);
  MPI_Accumulate(&step, 1, MPI_INT, target, end, 1, MPI_INT, MPI_SUM, window->handle);
  MPI_Fetch_and_op(NULL, &seen, MPI_INT, target, end, MPI_NO_OP, window->handle);
  // Nor may a small write overtake a large read.
  int* all = blanks(long_run);
  MPI_Get_accumulate(NULL, 0, MPI_INT, all, long_run, MPI_INT, target, place(window, target, 0), long_run,
                     MPI_INT, MPI_NO_OP, window->handle);
  MPI_Accumulate(&step, 1, MPI_INT, target, end, 1, MPI_INT, MPI_REPLACE, window->handle);
  MPI_Win_unlock(target, window->handle);
  CHECK_EQUAL(seen, pattern_at(last, 1) + step);
  CHECK_PATTERN(all, last, 1);
  CHECK_EQUAL(all[last], seen);
  MPI_Barrier(window->comm);
  CHECK_EQUAL(window->own[last], step);
}

CASE(a_small_accumulate_does_not_overtake_a_large_one) { on_every_flavor(long_run, follow_large_with_small); }

static void count_in_all_forms(const Window* window) {
  enum { rounds = 20, middle = medium / 2 };
  const MPI_Aint start = place(window, 0, 0), counter = place(window, 0, middle);
  int *minus_ones = blanks(medium), *before = blanks(medium), latest = 0;
  MPI_Win_lock_all(0, window->handle);
  for (int round = 0; round < rounds; ++round) {
    int ticket = 0;
    MPI_Accumulate(minus_ones, medium, MPI_INT, 0, start, medium, MPI_INT, MPI_SUM, window->handle);
    MPI_Accumulate(minus_ones, 1, MPI_INT, 0, counter, 1, MPI_INT, MPI_SUM, window->handle);
    MPI_Fetch_and_op(minus_ones, &ticket, MPI_INT, 0, counter, MPI_SUM, window->handle);
    MPI_Get_accumulate(minus_ones, medium, MPI_INT, before, medium, MPI_INT, 0, start, medium, MPI_INT,
                       MPI_SUM, window->handle);
    MPI_Win_flush_local(0, window->handle);
    CHECK(ticket < latest - 2 && before[middle] < ticket);
    latest = before[middle];
  }
  MPI_Win_unlock_all(window->handle);
  MPI_Barrier(window->comm);
  for (int i = 0; window->rank == 0 && i < medium; ++i)
    CHECK_EQUAL(window->own[i], -1 - (i == middle ? 4 : 2) * rounds * window->size);
}

CASE(single_and_vector_forms_share_a_counter) { on_every_flavor(medium, count_in_all_forms); }

static void address_nobody(const Window* window) {
  enum { nobody = MPI_PROC_NULL };
  MPI_Win handle = window->handle;
  const int out = 7;
  int in = -1;
  MPI_Request requests[4];
  MPI_Win_lock_all(0, handle);
  MPI_Put(&out, 1, MPI_INT, nobody, 0, 1, MPI_INT, handle);
  MPI_Get(&in, 1, MPI_INT, nobody, 0, 1, MPI_INT, handle);
  MPI_Accumulate(&out, 1, MPI_INT, nobody, 0, 1, MPI_INT, MPI_SUM, handle);
  MPI_Get_accumulate(&out, 1, MPI_INT, &in, 1, MPI_INT, nobody, 0, 1, MPI_INT, MPI_SUM, handle);
  MPI_Fetch_and_op(&out, &in, MPI_INT, nobody, 0, MPI_SUM, handle);
  MPI_Compare_and_swap(&out, &out, &in, MPI_INT, nobody, 0, handle);
  MPI_Rput(&out, 1, MPI_INT, nobody, 0, 1, MPI_INT, handle, &requests[0]);
  MPI_Rget(&in, 1, MPI_INT, nobody, 0, 1, MPI_INT, handle, &requests[1]);
  MPI_Raccumulate(&out, 1, MPI_INT, nobody, 0, 1, MPI_INT, MPI_SUM, handle, &requests[2]);
  MPI_Rget_accumulate(&out, 1, MPI_INT, &in, 1, MPI_INT, nobody, 0, 1, MPI_INT, MPI_SUM, handle,
                      &requests[3]);
  MPI_Waitall(LENGTH(requests), requests, MPI_STATUSES_IGNORE);
  MPI_Win_unlock_all(handle);
  MPI_Barrier(window->comm);
  CHECK(in == -1 && window->own[0] == -1);
}

static void add_no_bytes(const Window* window) {
  MPI_Win_fence(0, window->handle);
  CHECK_EQUAL(MPI_Accumulate(&rank, 0, MPI_BYTE, window->right, 0, 0, MPI_BYTE, MPI_SUM, window->handle),
              MPI_SUCCESS);
  MPI_Win_fence(MPI_MODE_NOSUCCEED, window->handle);
}

CASE(an_operation_on_no_items_takes_any_datatype) {
  if (is_plait) on_every_flavor(1, add_no_bytes);
}

CASE(the_null_process_is_a_target_without_effect) { on_every_flavor(1, address_nobody); }
