// The size of a file, and what a read finds at its end.
#include "file_calls.h"

CASE(a_file_is_cut_and_extended_and_its_pointers_stay) {
  const MPI_Offset unit = sizeof(int);
  const char* path = make_path_with_ints(pattern(medium, 1), medium);
  MPI_File file = open_for_update(path);
  view_interleaved(file, 2);  // sizes are in bytes whatever the view
  MPI_File_seek(file, 500, MPI_SEEK_SET);
  CHECK_EQUAL(size_of_file(file), medium * unit);
  MPI_Barrier(world);
  MPI_File_set_size(file, small * unit);
  CHECK_EQUAL(size_of_file(file), small * unit);
  CHECK_EQUAL(position_in(file), 500);
  MPI_Barrier(world);
  MPI_File_set_size(file, large * unit);
  CHECK_EQUAL(size_of_file(file), large * unit);
  close_file(&file);
  CHECK_EQUAL(length_of_pattern(stored_ints(path, large), large, 1), small);
  remove_path(path);
}

CASE(preallocating_keeps_the_data_and_never_shrinks) {
  const MPI_Offset unit = sizeof(int);
  const char* path = make_path_with_ints(pattern(medium, 1), medium);
  MPI_File file = open_for_update(path);
  MPI_File_preallocate(file, 0);
  MPI_File_preallocate(file, small * unit);
  CHECK_EQUAL(size_of_file(file), medium * unit);
  MPI_Barrier(world);
  MPI_File_preallocate(file, large * unit);
  CHECK_EQUAL(size_of_file(file), large * unit);
  close_file(&file);
  CHECK_PATTERN(stored_ints(path, large), medium, 1);
  remove_path(path);
}

CASE(a_file_ends_with_the_last_byte_written) {
  for (Tuning tuning = untuned; tuning < tunings; ++tuning) {
    const char* path = make_path();
    MPI_File file = open_file(path, MPI_MODE_CREATE | MPI_MODE_RDWR, hints_for(tuning, 400 * size));
    MPI_Datatype comb = make_comb(1, size + 1);
    MPI_File_set_view(file, rank * (MPI_Offset)sizeof(int), MPI_INT, comb, "native", MPI_INFO_NULL);
    MPI_File_write_at_all(file, 0, pattern(100, rank), 100, MPI_INT, MPI_STATUS_IGNORE);
    MPI_File_write_at_all(file, large, &rank, 0, MPI_INT, MPI_STATUS_IGNORE);
    MPI_File_write_at(file, large, &rank, 0, MPI_INT, MPI_STATUS_IGNORE);
    publish_writes(file);
    const int ints = 100 * (size + 1) - 1;
    CHECK_EQUAL(size_of_file(file), ints * (MPI_Offset)sizeof(int));
    const int* stored = stored_ints(path, ints);
    for (int gap = size; is_plait && gap < ints; gap += size + 1) CHECK_EQUAL(stored[gap], 0);
    MPI_Type_free(&comb);
    close_and_remove(&file, path);
  }
}

// The file is sparse, and takes a few pages.
CASE(offsets_pass_32_bits) {
  const MPI_Offset far = (MPI_Offset)5 << 30;
  const char* path = make_path();
  MPI_File file = open_file(path, MPI_MODE_CREATE | MPI_MODE_RDWR, hints_for(two_aggregators, medium));
  view_as_ints(file);
  for (int number = 0; number < file_calls; ++number) {
    const MPI_Offset offset = far + (MPI_Offset)small * rank;
    int* in = blanks(small);
    write_items(file, file_call(number), offset, int_items(pattern(small, rank + number), small));
    CHECK_EQUAL(read_items(file, file_call(number), offset, int_items(in, small)), small);
    CHECK_PATTERN(in, small, rank + number);
  }
  publish_writes(file);
  const MPI_Offset end = far + (MPI_Offset)small * size;
  CHECK_EQUAL(position_in(file), far + (MPI_Offset)small * (rank + 1));
  CHECK_EQUAL(shared_position_in(file), end);
  CHECK_EQUAL(size_of_file(file), end * (MPI_Offset)sizeof(int));
  close_and_remove(&file, path);
}

// The rank asks for `wanted` ints. It must get those of `places` that the file has, and nothing more.
static void check_short_read(MPI_File file, FileCall call, MPI_Offset offset, const int* places, int wanted) {
  const MPI_Offset ints_in_file = size_of_file(file) / (MPI_Offset)sizeof(int);
  int *in = blanks(wanted), present = 0;
  while (present < wanted && places[present] < ints_in_file) ++present;
  CHECK_EQUAL(read_items(file, call, offset, int_items(in, wanted)), present);
  for (int i = 0; i < present; ++i) CHECK_EQUAL(in[i], pattern_at(places[i], 1));
  if (is_plait) CHECK(is_blank(in + present, wanted - present));
}

// Each rank reads a part of one view. The middle rank meets the end of the file, and those above it get
// nothing.
static void read_parts_past_the_end(int block, int period) {
  enum { part = 300 };
  const int ints_in_file = (part * (size / 2) + part / 2) / block * period + 1;
  const char* path = make_path_with_ints(pattern(ints_in_file, 1), ints_in_file);
  MPI_Datatype comb = make_comb(block, period);
  int places[part];
  for (int i = 0; i < part; ++i) places[i] = (rank * part + i) / block * period + (rank * part + i) % block;
  for (Tuning tuning = untuned; tuning < tunings; ++tuning) {
    MPI_File file = open_file(path, MPI_MODE_RDONLY, hints_for(tuning, 4 * ints_in_file));
    MPI_File_set_view(file, 0, MPI_INT, comb, "native", MPI_INFO_NULL);
    for (int number = 0; number < file_calls; ++number)
      check_short_read(file, file_call(number), (MPI_Offset)rank * part, places, part);
    close_file(&file);
  }
  MPI_Type_free(&comb);
  remove_path(path);
}

CASE(a_contiguous_read_counts_what_the_file_had) { read_parts_past_the_end(1, 1); }
CASE(a_strided_read_counts_what_the_file_had) { read_parts_past_the_end(3, 5); }

CASE(an_interleaved_read_counts_what_the_file_had) {
  enum { block = 2, wanted = 200 };
  const int ints_in_file = 61 * block * size + block * (size / 2) + 1;
  const char* path = make_path_with_ints(pattern(ints_in_file, 1), ints_in_file);
  int places[2 * wanted];
  for (int i = 0; i < LENGTH(places); ++i) places[i] = (i / block * size + rank) * block + i % block;
  for (Tuning tuning = untuned; tuning < tunings; ++tuning) {
    MPI_File file = open_file(path, MPI_MODE_RDONLY, hints_for(tuning, 4 * ints_in_file));
    view_interleaved(file, block);
    for (int number = 0; number < calls_for_any_view; ++number) {
      check_short_read(file, file_call(number), 0, places, wanted);
      check_short_read(file, file_call(number), wanted, places + wanted, wanted);
    }
    close_file(&file);
  }
  remove_path(path);
}

CASE(an_empty_file_gives_nothing) {
  const char* path = make_path();
  MPI_File file = open_for_update(path);
  view_as_ints(file);
  for (int number = 0; number < file_calls; ++number)
    check_short_read(file, file_call(number), rank, &rank, 1);
  CHECK_EQUAL(stored_size(path), 0);
  close_and_remove(&file, path);
}

CASE(a_read_that_ends_within_an_item_counts_its_elements) {
  const char* path = make_path_with_ints((int[]){10, 11, 12}, 3);
  MPI_Datatype spaced_pair;
  MPI_Type_vector(2, 1, 2, MPI_INT, &spaced_pair);
  MPI_Type_commit(&spaced_pair);
  MPI_File file = open_file(path, MPI_MODE_RDONLY, MPI_INFO_NULL);
  view_as_ints(file);
  for (int number = 0; number < calls_for_any_view; ++number) {
    int *in = blanks(9), items = 0, elements = 0;
    MPI_Status status;
    CHECK_DONE(try_transfer(file, file_call(number), reading, 0, (Items){in, 3, spaced_pair}, &status));
    MPI_Get_count(&status, spaced_pair, &items);
    MPI_Get_elements(&status, spaced_pair, &elements);
    CHECK_EQUAL(items, MPI_UNDEFINED);
    CHECK_EQUAL(elements, 3);
    CHECK_INTS(in, 10, -1, 11, 12, -1);
    if (is_plait) CHECK(is_blank(in + 4, 5));
  }
  MPI_Type_free(&spaced_pair);
  close_and_remove(&file, path);
}
