// Views, and the offsets and individual pointers that count in them.
#include "file_calls.h"

static MPI_Offset byte_offset_of(MPI_File file, MPI_Offset offset) {
  MPI_Offset bytes = -1;
  MPI_File_get_byte_offset(file, offset, &bytes);
  return bytes;
}

static void check_shape(MPI_Datatype type, int bytes, MPI_Aint lower_bound, MPI_Aint extent) {
  int found_bytes = 0;
  MPI_Aint found_bound = -1, found_extent = -1;
  MPI_Type_size(type, &found_bytes);
  MPI_Type_get_extent(type, &found_bound, &found_extent);
  CHECK_EQUAL(found_bytes, bytes);
  CHECK_EQUAL(found_bound, lower_bound);
  CHECK_EQUAL(found_extent, extent);
}

// From byte 100, tiles of 64 bytes. Each has three etypes of two ints with a hole between them, which start
// at its bytes 16, 32 and 64: the tile's lower bound is 16.
static void view_with_holes(MPI_File file) {
  MPI_Datatype pair, etype, filetype;
  MPI_Type_vector(2, 1, 2, MPI_INT, &pair);
  MPI_Type_create_resized(pair, 0, 16, &etype);
  MPI_Type_create_indexed_block(3, 1, (int[]){1, 2, 4}, etype, &filetype);
  MPI_File_set_view(file, 100, committed(etype), committed(filetype), "native", MPI_INFO_NULL);
  MPI_Type_free(&pair);
  MPI_Type_free(&etype);
  MPI_Type_free(&filetype);
}

CASE(the_first_view_is_of_bytes) {
  const char* path = make_path();
  char representation[MPI_MAX_DATAREP_STRING];
  MPI_Offset displacement = -1;
  MPI_Datatype etype, filetype;
  MPI_File file = open_for_update(path);
  MPI_File_get_view(file, &displacement, &etype, &filetype, representation);
  CHECK(displacement == 0 && etype == MPI_BYTE && filetype == MPI_BYTE);
  CHECK(strcmp(representation, "native") == 0);
  CHECK_EQUAL(byte_offset_of(file, 77), 77);
  close_and_remove(&file, path);
}

CASE(a_view_is_reported_with_types_that_the_caller_frees) {
  const char* path = make_path();
  MPI_File file = open_for_update(path);
  view_with_holes(file);
  for (int round = 0; round < 2; ++round) {
    char representation[MPI_MAX_DATAREP_STRING];
    MPI_Offset displacement = -1;
    MPI_Datatype etype, filetype;
    MPI_File_get_view(file, &displacement, &etype, &filetype, representation);
    CHECK_EQUAL(displacement, 100);
    check_shape(etype, 8, 0, 16);
    check_shape(filetype, 24, 16, 64);
    MPI_File_set_view(file, displacement, etype, filetype, representation, MPI_INFO_NULL);
    MPI_Type_free(&etype);
    MPI_Type_free(&filetype);
  }
  close_and_remove(&file, path);
}

CASE(offsets_count_etypes_and_skip_holes) {
  const MPI_Offset starts[] = {116, 132, 164, 180, 196, 228, 244}, many_tiles = (MPI_Offset)1 << 33;
  const char* path = make_path();
  MPI_File file = open_for_update(path);
  view_with_holes(file);
  for (int i = 0; i < LENGTH(starts); ++i) CHECK_EQUAL(byte_offset_of(file, i), starts[i]);
  CHECK_EQUAL(byte_offset_of(file, 3 * many_tiles + 1), 132 + 64 * many_tiles);
  close_and_remove(&file, path);
}

CASE(the_pointer_moves_by_etypes) {
  const char* path = make_path_with_ints(pattern(100, 0), 100);
  int in[4];
  MPI_File file = open_file(path, MPI_MODE_RDONLY, MPI_INFO_NULL);
  view_with_holes(file);
  MPI_File_seek(file, 4 + rank, MPI_SEEK_SET);
  MPI_File_seek(file, -2 - rank, MPI_SEEK_CUR);
  CHECK_EQUAL(position_in(file), 2);
  MPI_File_read(file, in, 4, MPI_INT, MPI_STATUS_IGNORE);
  CHECK_INTS(in, pattern_at(41, 0), pattern_at(43, 0), pattern_at(45, 0), pattern_at(47, 0));
  CHECK_EQUAL(position_in(file), 4);
  MPI_File_read_all(file, in, 2, MPI_INT, MPI_STATUS_IGNORE);
  CHECK_INTS(in, pattern_at(49, 0), pattern_at(51, 0));
  CHECK_EQUAL(position_in(file), 5);
  close_and_remove(&file, path);
}

CASE(the_end_is_the_first_etype_after_the_last_byte) {
  const struct {
    int file_bytes, end;
  } ends[] = {{0, 0}, {116, 0}, {128, 1}, {144, 2}, {160, 2}, {176, 3}, {240, 6}};
  const char* path = make_path();
  MPI_File file = open_for_update(path);
  view_with_holes(file);
  for (int i = 0; i < LENGTH(ends); ++i) {
    MPI_File_set_size(file, ends[i].file_bytes);
    MPI_File_seek(file, 0, MPI_SEEK_END);
    CHECK_EQUAL(position_in(file), ends[i].end);
    MPI_Barrier(world);
  }
  MPI_File_seek(file, -2, MPI_SEEK_END);
  CHECK_EQUAL(position_in(file), 4);
  MPI_File_seek(file, 50, MPI_SEEK_END);
  CHECK_EQUAL(position_in(file), 56);
  CHECK_EQUAL(size_of_file(file), 240);
  close_and_remove(&file, path);
}

CASE(a_call_moves_only_its_own_pointer_and_a_new_view_resets_both) {
  const char* path = make_path();
  MPI_File file = open_for_update(path);
  for (int number = 0; number < 2 * file_calls; ++number) {
    const FileCall call = file_call(number / 2);
    const MPI_Offset offset = 5 + (MPI_Offset)small * rank;
    view_as_ints(file);
    CHECK_DONE(try_transfer(file, call, number % 2 == 0 ? writing : reading, offset,
                            int_items(pattern(small, rank), small), MPI_STATUS_IGNORE));
    MPI_Barrier(world);
    CHECK_EQUAL(position_in(file), call.positioning == at_own_pointer ? offset + small : 0);
    CHECK_EQUAL(shared_position_in(file), call.positioning == at_shared_pointer ? 5 + small * size : 0);
    MPI_Barrier(world);
  }
  close_and_remove(&file, path);
}

CASE(views_for_reading_may_overlap) {
  const char* path = make_path_with_ints(pattern(medium, 0), medium);
  MPI_Datatype twice;
  MPI_Type_create_indexed_block(3, 1, (int[]){0, 0, 2}, MPI_INT, &twice);
  MPI_Type_commit(&twice);
  for (Tuning tuning = untuned; tuning < tunings; ++tuning) {
    MPI_File file = open_file(path, MPI_MODE_RDONLY, hints_for(tuning, medium));
    MPI_File_set_view(file, 0, MPI_INT, twice, "native", MPI_INFO_NULL);
    for (Manner manner = alone; manner < manners; ++manner) {
      int* in = blanks(medium);
      CHECK_EQUAL(read_items(file, (FileCall){at_offset, manner, false}, 0, int_items(in, medium)), medium);
      for (int i = 0; i < medium; ++i) CHECK_EQUAL(in[i], pattern_at(i % 3 == 1 ? i - 1 : i, 0));
    }
    close_file(&file);
  }
  MPI_Type_free(&twice);
  remove_path(path);
}

typedef struct {
  char letter;
  double weight;
  short number;
} Specimen;

// The padding of a struct is a hole of its type.
CASE(the_padding_of_records_is_left_alone) {
  enum { each = 50 };
  const size_t bytes = sizeof(Specimen) * each * size;
  const MPI_Aint members[] = {offsetof(Specimen, letter), offsetof(Specimen, weight),
                              offsetof(Specimen, number)};
  Specimen *expected = memset(scratch(bytes), '#', bytes), own[each];
  const char* path = make_path_holding(expected, bytes);
  MPI_Datatype record, one_in_turn;
  MPI_Type_create_struct(3, (int[]){1, 1, 1}, members, (MPI_Datatype[]){MPI_CHAR, MPI_DOUBLE, MPI_SHORT},
                         &record);
  MPI_Type_create_subarray(1, &size, (int[]){1}, &rank, MPI_ORDER_C, record, &one_in_turn);
  MPI_Type_commit(&record);
  MPI_Type_commit(&one_in_turn);
  for (Tuning tuning = untuned; tuning < tunings; ++tuning) {
    for (int i = 0; i < each * size; ++i) {
      expected[i].letter = (char)('a' + tuning);
      expected[i].weight = i / 8.0;
      expected[i].number = (short)(i + tuning);
      if (i % size == rank)
        own[i / size] = (Specimen){expected[i].letter, expected[i].weight, expected[i].number};
    }
    MPI_File file = open_file(path, MPI_MODE_RDWR, hints_for(tuning, (int)bytes));
    MPI_File_set_view(file, 0, record, one_in_turn, "native", MPI_INFO_NULL);
    MPI_File_write_all(file, own, each, record, MPI_STATUS_IGNORE);
    CHECK_EQUAL(position_in(file), each);
    close_file(&file);
    CHECK(memcmp(stored_bytes(path, bytes), (const char*)expected, bytes) == 0);
    MPI_Barrier(world);
  }
  MPI_Type_free(&record);
  MPI_Type_free(&one_in_turn);
  remove_path(path);
}

// HDF5 describes all its data so.
CASE(a_view_of_bytes_takes_any_memory_type) {
  const char* path = make_path();
  MPI_Datatype three_bytes, filetype;
  MPI_Type_contiguous(3, MPI_BYTE, &three_bytes);
  MPI_Type_create_resized(three_bytes, 0, 3 * (MPI_Aint)size, &filetype);
  MPI_File file = open_for_update(path);
  MPI_File_set_view(file, 3 * (MPI_Offset)rank, MPI_BYTE, committed(filetype), "native", MPI_INFO_NULL);
  MPI_File_write_all(file, pattern(30, rank), 30, MPI_INT, MPI_STATUS_IGNORE);
  CHECK_EQUAL(position_in(file), 120);
  close_file(&file);
  const char *stored = stored_bytes(path, 120 * (size_t)size), *written = (const char*)pattern(30, right);
  for (int i = 0; i < 120; ++i) CHECK_EQUAL(stored[(i / 3 * size + right) * 3 + i % 3], written[i]);
  MPI_Type_free(&three_bytes);
  MPI_Type_free(&filetype);
  remove_path(path);
}
