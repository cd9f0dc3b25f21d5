// The data representations that the standard defines.
#include "file_calls.h"

static MPI_Aint extent_in_file(MPI_File file, MPI_Datatype type) {
  MPI_Aint extent = -1;
  MPI_File_get_type_extent(file, type, &extent);
  return extent;
}

static long big_endian_at(const unsigned char* bytes, size_t index) {
  uint32_t bits = 0;
  for (size_t i = 0; i < 4; ++i) bits = bits << 8 | bytes[4 * index + i];
  return (int32_t)bits;
}

CASE(each_representation_reads_back_what_it_wrote) {
  const char* names[] = {"native", "internal", "external32"};
  for (int i = 0; i < LENGTH(names); ++i) {
    const char* path = make_path();
    const double out[] = {rank + 0.1, -1e300};
    double in[2] = {0};
    char name[MPI_MAX_DATAREP_STRING];
    MPI_Offset displacement;
    MPI_Datatype etype, filetype;
    MPI_File file = open_for_update(path);
    MPI_File_set_view(file, 0, MPI_DOUBLE, MPI_DOUBLE, names[i], MPI_INFO_NULL);
    MPI_File_get_view(file, &displacement, &etype, &filetype, name);
    CHECK(strcmp(name, names[i]) == 0);
    MPI_File_write_at_all(file, 2LL * rank, out, 2, MPI_DOUBLE, MPI_STATUS_IGNORE);
    publish_writes(file);
    MPI_File_read_at(file, 2LL * right, in, 2, MPI_DOUBLE, MPI_STATUS_IGNORE);
    CHECK(in[0] == right + 0.1 && in[1] == -1e300);
    close_and_remove(&file, path);
  }
}

static void check_external_bytes(MPI_Datatype type, const void* value, const char* expected, size_t bytes) {
  const char* path = make_path();
  int bytes_in_memory = 0;
  MPI_Type_size(type, &bytes_in_memory);
  void* in = memset(scratch(bytes_in_memory), 0x55, bytes_in_memory);
  MPI_File file = open_for_update(path);
  MPI_File_set_view(file, 0, type, type, "external32", MPI_INFO_NULL);
  MPI_File_write_at(file, rank, value, 1, type, MPI_STATUS_IGNORE);
  publish_writes(file);
  CHECK(memcmp((char*)stored_bytes(path, bytes * size) + bytes * right, expected, bytes) == 0);
  MPI_File_read_at(file, right, in, 1, type, MPI_STATUS_IGNORE);
  CHECK(memcmp(in, value, bytes_in_memory) == 0);
  close_and_remove(&file, path);
}

CASE(an_external32_file_is_big_endian) {
  check_external_bytes(MPI_CHAR, "x", "x", 1);
  check_external_bytes(MPI_SHORT, &(short){-2}, "\xff\xfe", 2);
  check_external_bytes(MPI_INT, &(int){0x01020304}, "\1\2\3\4", 4);
  check_external_bytes(MPI_LONG_LONG, &(long long){0x0102030405060708}, "\1\2\3\4\5\6\7\10", 8);
  check_external_bytes(MPI_FLOAT, &(float){1.5F}, "\x3f\xc0\0\0", 4);
  check_external_bytes(MPI_DOUBLE, &(double){-2.5}, "\xc0\4\0\0\0\0\0\0", 8);
  check_external_bytes(MPI_C_FLOAT_COMPLEX, (float[]){1.5F, -2.0F}, "\x3f\xc0\0\0\xc0\0\0\0", 8);
}

CASE(a_long_has_four_bytes_in_external32) {
  check_external_bytes(MPI_LONG, &(long){-2}, "\xff\xff\xff\xfe", 4);
  check_external_bytes(MPI_UNSIGNED_LONG, &(unsigned long){0xfffffffe}, "\xff\xff\xff\xfe", 4);
}

// Strides that count items shrink with the items. Those in bytes stay.
CASE(extents_are_those_of_the_representation) {
  const char* path = make_path();
  MPI_Datatype by_items, by_bytes;
  MPI_Type_vector(2, 1, 3, MPI_LONG, &by_items);
  MPI_Type_create_hvector(2, 1, 24, MPI_LONG, &by_bytes);
  MPI_Type_commit(&by_items);
  MPI_Type_commit(&by_bytes);
  MPI_File file = open_for_update(path);
  CHECK_EQUAL(extent_in_file(file, MPI_LONG), sizeof(long));
  CHECK_EQUAL(extent_in_file(file, by_items), 4 * sizeof(long));
  MPI_File_set_view(file, 0, MPI_BYTE, MPI_BYTE, "external32", MPI_INFO_NULL);
  CHECK_EQUAL(extent_in_file(file, MPI_DOUBLE), 8);
  CHECK_EQUAL(extent_in_file(file, MPI_LONG_DOUBLE), 16);
  CHECK_EQUAL(extent_in_file(file, MPI_LONG), 4);
  CHECK_EQUAL(extent_in_file(file, by_items), 16);
  CHECK_EQUAL(extent_in_file(file, by_bytes), 28);
#if MPI_VERSION >= 4
  MPI_Count extent = 0;
  MPI_File_get_type_extent_c(file, by_items, &extent);
  CHECK_EQUAL(extent, 16);
#endif
  MPI_Type_free(&by_items);
  MPI_Type_free(&by_bytes);
  close_and_remove(&file, path);
}

CASE(every_call_converts_to_and_from_external32) {
  enum { each = 100 };
  const char* path = make_path();
  MPI_File file =
      open_file(path, MPI_MODE_CREATE | MPI_MODE_RDWR, hints_for(two_aggregators, 4 * each * size));
  MPI_File_set_view(file, 0, MPI_INT, MPI_INT, "external32", MPI_INFO_NULL);
  for (int number = 0; number < file_calls; ++number) {
    const MPI_Offset offset = (MPI_Offset)each * rank;
    int *out = pattern(each, rank + number), *in = blanks(each);
    write_items(file, file_call(number), offset, int_items(out, each));
    CHECK_PATTERN(out, each, rank + number);
    publish_writes(file);
    const unsigned char* stored = stored_bytes(path, sizeof(int32_t) * each * size);
    for (int i = 0; i < each; ++i) CHECK_EQUAL(big_endian_at(stored, offset + i), out[i]);
    CHECK_EQUAL(read_items(file, file_call(number), offset, int_items(in, each)), each);
    CHECK_PATTERN(in, each, rank + number);
    MPI_Barrier(world);
  }
  close_and_remove(&file, path);
}

// Each rank has a column of a table of longs, whose last column nobody writes.
CASE(a_view_of_longs_shrinks_in_external32) {
  enum { rows = 500 };
  const int columns = size + 1;
  const char* path = make_path_with_ints(blanks(rows * columns), rows * columns);
  MPI_Datatype column, every_other;
  MPI_Type_create_subarray(2, (int[]){rows, columns}, (int[]){rows, 1}, (int[]){0, rank}, MPI_ORDER_C,
                           MPI_LONG, &column);
  MPI_Type_create_resized(MPI_LONG, 0, 2 * sizeof(long), &every_other);
  MPI_Type_commit(&column);
  MPI_Type_commit(&every_other);
  for (Tuning tuning = untuned; tuning < tunings; ++tuning) {
    const FileCall call = {at_own_pointer, (tuning + 1) % manners, false};
    long out[rows], in[rows + small][2] = {{0}};
    for (int row = 0; row < rows; ++row) out[row] = (long)tuning - 2L * (row * columns + rank);
    MPI_File file = open_file(path, MPI_MODE_RDWR, hints_for(tuning, 4 * rows * columns));
    MPI_File_set_view(file, 0, MPI_LONG, column, "external32", MPI_INFO_NULL);
    write_items(file, call, 0, (Items){out, rows, MPI_LONG});
    CHECK_EQUAL(position_in(file), rows);
    publish_writes(file);
    const unsigned char* stored = stored_bytes(path, sizeof(int32_t) * rows * columns);
    for (int i = 0; i < rows * columns; ++i)
      CHECK_EQUAL(big_endian_at(stored, i), i % columns == size ? -1 : (long)tuning - 2L * i);
    CHECK_EQUAL(read_items(file, call, 0, (Items){in, LENGTH(in), every_other}), rows);
    for (int row = 0; row < LENGTH(in); ++row)
      CHECK(in[row][0] == (row < rows ? out[row] : 0) && in[row][1] == 0);
    close_file(&file);
  }
  MPI_Type_free(&column);
  MPI_Type_free(&every_other);
  remove_path(path);
}

CASE(mixed_records_lie_packed_in_external32) {
  const struct Mixed {
    char letter;
    double weight;
    short number;
  } out[] = {{'a', -2.5, 0x0102}, {'b', 2.0, 0x0304}};
  const char expected[] = "a\xc0\4\0\0\0\0\0\0\1\2b\x40\0\0\0\0\0\0\0\3\4";
  const size_t bytes = sizeof expected - 1;
  const MPI_Aint members[] = {0, offsetof(struct Mixed, weight), offsetof(struct Mixed, number)};
  const char* path = make_path();
  struct Mixed in[2] = {{0}};
  MPI_Datatype record;
  MPI_Type_create_struct(3, (int[]){1, 1, 1}, members, (MPI_Datatype[]){MPI_CHAR, MPI_DOUBLE, MPI_SHORT},
                         &record);
  MPI_Type_commit(&record);
  MPI_File file = open_for_update(path);
  MPI_File_set_view(file, (MPI_Offset)bytes * rank, MPI_BYTE, MPI_BYTE, "external32", MPI_INFO_NULL);
  MPI_File_write_all(file, out, 2, record, MPI_STATUS_IGNORE);
  CHECK_EQUAL(position_in(file), bytes);
  publish_writes(file);
  CHECK(memcmp((char*)stored_bytes(path, bytes * size) + bytes * right, expected, bytes) == 0);
  MPI_File_read_at(file, 0, in, 2, record, MPI_STATUS_IGNORE);
  CHECK(in[1].letter == 'b' && in[1].weight == 2.0 && in[1].number == 0x0304);
  MPI_Type_free(&record);
  close_and_remove(&file, path);
}
