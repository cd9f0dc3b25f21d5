// The pointer that all ranks of a file share.
#include "files.h"

enum { records_each = 20, record_ints = 5 };

static void write_shared_records(MPI_File file) {
  for (int i = 0; i < records_each; ++i) {
    int* record = pattern(record_ints, rank * records_each + i);
    MPI_Request request = MPI_REQUEST_NULL;
    if (i % 2 == 0) MPI_File_write_shared(file, record, record_ints, MPI_INT, MPI_STATUS_IGNORE);
    if (i % 2 != 0) MPI_File_iwrite_shared(file, record, record_ints, MPI_INT, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
  }
}

CASE(shared_writes_neither_overlap_nor_leave_gaps) {
  const int records = records_each * size;
  const char* path = make_path();
  MPI_File file = open_for_update(path);
  view_as_ints(file);
  write_shared_records(file);
  publish_writes(file);
  CHECK_EQUAL(shared_position_in(file), (MPI_Offset)records * record_ints);
  // Each rank finds all its records, whole and in the order in which it wrote them.
  const int* record = stored_ints(path, records * record_ints);
  int found = 0;
  for (int i = 0; i < records && found < records_each; ++i, record += record_ints)
    found += length_of_pattern(record, record_ints, rank * records_each + found) == record_ints;
  CHECK_EQUAL(found, records_each);
  close_and_remove(&file, path);
}

CASE(shared_reads_give_each_int_to_one_rank) {
  enum { ints = 200 };
  int numbers[ints], times_read[ints] = {0};
  for (int i = 0; i < ints; ++i) numbers[i] = i;
  const char* path = make_path_with_ints(numbers, ints);
  MPI_File file = open_file(path, MPI_MODE_RDONLY, MPI_INFO_NULL);
  view_as_ints(file);
  for (int count = small; count > 0;) {
    MPI_Status status;
    MPI_File_read_shared(file, numbers, small, MPI_INT, &status);
    count = ints_in(&status);
    for (int i = 0; i < count; ++i) ++times_read[numbers[i]];
  }
  MPI_Allreduce(MPI_IN_PLACE, times_read, ints, MPI_INT, MPI_SUM, world);
  for (int i = 0; i < ints; ++i) CHECK_EQUAL(times_read[i], 1);
  close_and_remove(&file, path);
}

CASE(ordered_calls_follow_each_other_and_skip_idle_ranks) {
  enum { rounds = 4 };
  const char* path = make_path();
  int *expected = blanks(rounds * size), written = 0;
  MPI_File file = open_for_update(path);
  view_as_ints(file);
  for (int round = 0; round < rounds; ++round) {
    MPI_File_write_ordered(file, (int[]){100 * round + rank}, (rank + round) % 2, MPI_INT, MPI_STATUS_IGNORE);
    for (int writer = 1 - round % 2; writer < size; writer += 2) expected[written++] = 100 * round + writer;
  }
  publish_writes(file);
  CHECK(memcmp(stored_ints(path, written), expected, written * sizeof(int)) == 0);
  MPI_File_seek_shared(file, 0, MPI_SEEK_SET);
  for (int round = 0; round < rounds; ++round) {
    int in = -1;
    MPI_File_read_ordered(file, &in, (rank + round) % 2, MPI_INT, MPI_STATUS_IGNORE);
    CHECK_EQUAL(in, (rank + round) % 2 != 0 ? 100 * round + rank : -1);
  }
  close_and_remove(&file, path);
}

static void check_shared_seek(MPI_File file, MPI_Offset offset, int whence, MPI_Offset expected) {
  MPI_File_seek_shared(file, offset, whence);
  CHECK_EQUAL(shared_position_in(file), expected);
  MPI_Barrier(world);
}

CASE(the_shared_pointer_seeks_in_the_view) {
  const int periods = 10 + size;
  const char* path = make_path_with_ints(pattern(5 * periods, 0), 5 * periods);
  MPI_Datatype comb = make_comb(2, 5);
  int in[2];
  MPI_File file = open_file(path, MPI_MODE_RDONLY, MPI_INFO_NULL);
  MPI_File_set_view(file, sizeof(int), MPI_INT, comb, "native", MPI_INFO_NULL);
  check_shared_seek(file, -3, MPI_SEEK_END, 2 * periods - 3);
  check_shared_seek(file, 7, MPI_SEEK_SET, 7);
  check_shared_seek(file, -4, MPI_SEEK_CUR, 3);
  MPI_File_read_ordered(file, in, 2, MPI_INT, MPI_STATUS_IGNORE);
  CHECK_INTS(in, pattern_at(7 + 5 * rank, 0), pattern_at(11 + 5 * rank, 0));
  MPI_Type_free(&comb);
  close_and_remove(&file, path);
}

CASE(each_opening_has_a_shared_pointer_of_its_own) {
  const char* path = make_path();
  MPI_File first = open_for_update(path), second = open_for_update(path);
  MPI_File_write_shared(first, "ab", 2, MPI_CHAR, MPI_STATUS_IGNORE);
  MPI_Barrier(world);
  CHECK_EQUAL(shared_position_in(first), 2LL * size);
  CHECK_EQUAL(shared_position_in(second), 0);
  close_file(&first);
  close_and_remove(&second, path);
}

CASE(a_sequential_file_starts_each_view_at_the_shared_pointer) {
  const char* path = make_path();
  char representation[MPI_MAX_DATAREP_STRING];
  MPI_Offset displacement = -1;
  MPI_Datatype etype, filetype;
  MPI_File file = open_file(path, MPI_MODE_CREATE | MPI_MODE_WRONLY | MPI_MODE_SEQUENTIAL, MPI_INFO_NULL);
  MPI_File_write_shared(file, "head", 4, MPI_CHAR, MPI_STATUS_IGNORE);
  for (int section = 1; section <= 2; ++section) {
    MPI_File_set_view(file, MPI_DISPLACEMENT_CURRENT, MPI_INT, MPI_INT, "native", MPI_INFO_NULL);
    MPI_File_get_view(file, &displacement, &etype, &filetype, representation);
    CHECK_EQUAL(displacement, 4LL * size * section);
    MPI_File_write_ordered(file, (int[]){100 * section + rank}, 1, MPI_INT, MPI_STATUS_IGNORE);
  }
  close_file(&file);
  const int* stored = stored_ints(path, 3 * size);
  CHECK(memcmp(stored + rank, "head", 4) == 0);
  CHECK(stored[size + rank] == 100 + rank && stored[2 * size + rank] == 200 + rank);
  remove_path(path);
}

CASE(the_shared_pointer_moves_while_the_other_ranks_compute) {
  if (!is_plait) return;
  const char* path = make_path();
  MPI_File file = open_for_update(path);
  for (int writer = 0; writer < size; ++writer) {
    if (rank == writer) MPI_File_write_shared(file, &writer, 1, MPI_INT, MPI_STATUS_IGNORE);
    await_stored_ints(path, writer, &writer, 1);
  }
  CHECK_EQUAL(shared_position_in(file), size * (MPI_Offset)sizeof(int));
  close_and_remove(&file, path);
}
