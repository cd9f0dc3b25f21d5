// What ranks see of each other's writes.
#include "file_calls.h"

static bool is_atomic(MPI_File file) {
  int flag = -1;
  MPI_File_get_atomicity(file, &flag);
  return flag;
}

CASE(atomic_mode_is_off_until_it_is_set) {
  const char* path = make_path();
  MPI_File file = open_for_update(path);
  CHECK(!is_atomic(file));
  MPI_File_set_atomicity(file, 1);
  view_as_ints(file);
  CHECK(is_atomic(file));
  MPI_File_set_atomicity(file, 0);
  CHECK(!is_atomic(file));
  close_and_remove(&file, path);
}

static int* repeated(int number, int count) {
  int* numbers = blanks(count);
  for (int i = 0; i < count; ++i) numbers[i] = number;
  return numbers;
}

// All ranks write and read the same scattered ints, and each write has a number of its own.
CASE(overlapping_atomic_writes_never_mix) {
  enum { block = 3, period = 5, ints = 300 * block, rounds = 3 };
  const char* path = make_path_with_ints(blanks(ints / block * period), ints / block * period);
  MPI_Datatype comb = make_comb(block, period);
  int* in = blanks(ints);
  for (Tuning tuning = untuned; tuning < tunings; ++tuning) {
    MPI_File file = open_file(path, MPI_MODE_RDWR, hints_for(tuning, 4 * ints));
    MPI_File_set_view(file, 0, MPI_INT, comb, "native", MPI_INFO_NULL);
    MPI_File_set_atomicity(file, 1);
    for (int round = 0; round < rounds * manners; ++round) {
      const FileCall call = {at_offset, round / rounds, false};
      write_items(file, call, 0, int_items(repeated(round * size + rank, ints), ints));
      CHECK_EQUAL(read_items(file, call, 0, int_items(in, ints)), ints);
      CHECK(in[0] >= 0);
      for (int i = 0; i < ints; ++i) CHECK_EQUAL(in[i], in[0]);
    }
    close_file(&file);
  }
  MPI_Type_free(&comb);
  remove_path(path);
}

static void read_neighbours_write(MPI_File file, int seed, void (*make_visible)(MPI_File)) {
  int* in = blanks(medium);
  MPI_File_write_at(file, (MPI_Offset)rank * medium, pattern(medium, rank + seed), medium, MPI_INT,
                    MPI_STATUS_IGNORE);
  make_visible(file);
  MPI_File_read_at(file, (MPI_Offset)right * medium, in, medium, MPI_INT, MPI_STATUS_IGNORE);
  CHECK_PATTERN(in, medium, right + seed);
  CHECK_EQUAL(size_of_file(file), (MPI_Offset)sizeof(int) * medium * size);
  make_visible(file);
}

static void only_wait_for_all(MPI_File file) {
  (void)file;
  MPI_Barrier(world);
}

CASE(a_write_is_seen_after_a_sync_or_in_atomic_mode) {
  const char* path = make_path();
  MPI_File file = open_for_update(path);
  view_as_ints(file);
  for (int seed = 0; seed < 2; ++seed) read_neighbours_write(file, seed, publish_writes);
  MPI_File_set_atomicity(file, 1);
  for (int seed = 2; seed < 4; ++seed) read_neighbours_write(file, seed, only_wait_for_all);
  close_and_remove(&file, path);
}

// The call is collective, but IMB-IO makes it so.
CASE(one_rank_may_sync_alone) {
  if (!is_plait) return;
  const char* path = make_path();
  MPI_File file = open_for_update(path);
  if (rank == size - 1) {
    MPI_File_write(file, pattern(medium, 1), medium, MPI_INT, MPI_STATUS_IGNORE);
    MPI_File_sync(file);
  }
  MPI_Barrier(world);
  CHECK_PATTERN(stored_ints(path, medium), medium, 1);
  close_and_remove(&file, path);
}

// An aggregator that read the gaps and wrote them back would undo some of these writes.
CASE(writes_into_the_gaps_of_a_running_collective_write_survive) {
  enum { periods = 200 };
  const int period = 2 * size;
  const char* path = make_path_with_ints(blanks(periods * period), periods * period);
  MPI_Datatype comb = make_comb(1, period);
  MPI_File teeth = open_file(path, MPI_MODE_RDWR, hints_for(two_aggregators, periods * period));
  MPI_File gaps = open_for_update(path);
  MPI_File_set_view(teeth, 2 * (MPI_Offset)sizeof(int) * rank, MPI_INT, comb, "native", MPI_INFO_NULL);
  view_as_ints(gaps);
  MPI_Request request;
  MPI_File_iwrite_all(teeth, repeated(rank, periods), periods, MPI_INT, &request);
  for (int i = 0, is_done = 0; i < periods; ++i) {
    MPI_File_write_at(gaps, i * period + 2 * rank + 1, &rank, 1, MPI_INT, MPI_STATUS_IGNORE);
    MPI_Test(&request, &is_done, MPI_STATUS_IGNORE);
  }
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  close_file(&teeth);
  close_file(&gaps);
  const int* stored = stored_ints(path, periods * period);
  for (int i = 0; i < periods * period; ++i) CHECK_EQUAL(stored[i], i % period / 2);
  MPI_Type_free(&comb);
  remove_path(path);
}
