// Data representations that the program registers. Other libraries refuse conversion functions.
#include "file_calls.h"

// In the file an int is negated and has eight bytes. In memory the ints lie `step` apart.
typedef struct {
  int step;
  bool refuses;
  MPI_Offset converted;
} Widening;

static int widened_extent(MPI_Datatype type, MPI_Aint* extent, void* state) {
  CHECK(type == MPI_INT && state != NULL);
  *extent = sizeof(int64_t);
  return MPI_SUCCESS;
}

static int widen_ints(void* memory, MPI_Datatype type, int count, void* stored, MPI_Offset position,
                      void* state) {
  Widening* widening = state;
  CHECK((type == MPI_INT) == (widening->step == 1));
  for (int i = 0; i < count; ++i) ((int64_t*)stored)[i] = -((int*)memory)[(position + i) * widening->step];
  widening->converted += count;
  return widening->refuses ? MPI_ERR_OTHER : MPI_SUCCESS;
}

static int narrow_ints(void* memory, MPI_Datatype type, int count, void* stored, MPI_Offset position,
                       void* state) {
  Widening* widening = state;
  CHECK((type == MPI_INT) == (widening->step == 1));
  for (int i = 0; i < count; ++i)
    ((int*)memory)[(position + i) * widening->step] = (int)-((int64_t*)stored)[i];
  widening->converted += count;
  return widening->refuses ? MPI_ERR_OTHER : MPI_SUCCESS;
}

static MPI_File open_represented(const char* path, const char* representation) {
  MPI_File file = open_file(path, MPI_MODE_CREATE | MPI_MODE_RDWR, hints_for(two_aggregators, large));
  MPI_File_set_view(file, 0, MPI_INT, MPI_INT, representation, MPI_INFO_NULL);
  return file;
}

static void check_widening(const char* representation, Widening* widening, FileCall call, int ints) {
  const char* path = make_path();
  const int length = ints * widening->step;
  const MPI_Offset offset = (MPI_Offset)ints * rank;
  Items items = int_items(pattern(length, rank), ints);
  // With one long item, a position can only count the ints within it.
  if (widening->step > 1) {
    MPI_Type_vector(ints, 1, widening->step, MPI_INT, &items.type);
    items = (Items){items.address, 1, committed(items.type)};
  }
  MPI_File file = open_represented(path, representation);
  widening->converted = 0;
  write_items(file, call, offset, items);
  CHECK_EQUAL(widening->converted, ints);
  publish_writes(file);
  const int64_t* stored = stored_bytes(path, sizeof(int64_t) * ints * size);
  for (int i = 0; i < ints; ++i) CHECK_EQUAL(stored[offset + i], -pattern_at(i * widening->step, rank));

  const int* in = items.address = blanks(length);
  CHECK_EQUAL(read_items(file, call, offset, items), items.count);
  CHECK_EQUAL(widening->converted, 2LL * ints);
  for (int i = 0; i < length; ++i) CHECK_EQUAL(in[i], i % widening->step == 0 ? pattern_at(i, rank) : -1);
  free_if_derived(&items.type);
  close_and_remove(&file, path);
}

CASE(every_call_uses_the_conversion_functions) {
  if (!is_plait) return;
  static Widening widening;
  CHECK_DONE(MPI_Register_datarep("wide", narrow_ints, widen_ints, widened_extent, &widening));
  for (int number = 0; number < file_calls; ++number) {
    widening.step = 1 + number % 2;
    check_widening("wide", &widening, file_call(number), 100);
  }
}

CASE(a_long_transfer_is_converted_by_position) {
  if (!is_plait) return;
  static Widening widening = {.step = 2};
  CHECK_DONE(MPI_Register_datarep("wide in parts", narrow_ints, widen_ints, widened_extent, &widening));
  check_widening("wide in parts", &widening, (FileCall){at_offset, alone, false}, large);
  check_widening("wide in parts", &widening, (FileCall){at_offset, together, false}, large);
}

CASE(a_view_has_the_extents_of_its_representation) {
  if (!is_plait) return;
  static Widening widening = {.step = 1};
  const char* path = make_path_holding((int64_t[]){-10, -11, -12, -13, -14}, 5 * sizeof(int64_t));
  char name[MPI_MAX_DATAREP_STRING];
  int* in = blanks(6);
  MPI_Aint extent = 0;
  MPI_Offset displacement;
  MPI_Datatype ends, etype, filetype;
  MPI_Type_vector(2, 1, 2, MPI_INT, &ends);
  CHECK_DONE(MPI_Register_datarep("wide view", narrow_ints, widen_ints, widened_extent, &widening));
  MPI_File file = open_for_update(path);
  MPI_File_set_view(file, 0, MPI_INT, committed(ends), "wide view", MPI_INFO_NULL);
  MPI_File_get_view(file, &displacement, &etype, &filetype, name);
  CHECK(strcmp(name, "wide view") == 0);
  MPI_File_get_type_extent(file, ends, &extent);
  CHECK_EQUAL(extent, 24);
  CHECK_EQUAL(read_items(file, (FileCall){at_offset, together, false}, 0, int_items(in, 6)), 3);
  CHECK_INTS(in, 10, 12, 13, -1, -1, -1);
  MPI_Type_free(&ends);
  MPI_Type_free(&filetype);
  close_and_remove(&file, path);
}

static int native_extent(MPI_Datatype type, MPI_Aint* extent, void* state) {
  MPI_Aint lower_bound;
  (void)state;
  return MPI_Type_get_extent(type, &lower_bound, extent);
}

static int negate_ints(void* memory, MPI_Datatype type, int count, void* stored, MPI_Offset position,
                       void* state) {
  (void)type, (void)state;
  for (int i = 0; i < count; ++i) ((int*)stored)[i] = -((int*)memory)[position + i];
  return MPI_SUCCESS;
}

CASE(a_null_conversion_copies_the_bytes) {
  if (!is_plait) return;
  const char* path = make_path();
  int in = 0;
  CHECK_DONE(MPI_Register_datarep("negated", MPI_CONVERSION_FN_NULL, negate_ints, native_extent, NULL));
  CHECK_DONE(
      MPI_Register_datarep("plain", MPI_CONVERSION_FN_NULL, MPI_CONVERSION_FN_NULL, native_extent, NULL));
  MPI_File file = open_represented(path, "negated");
  MPI_File_write_at(file, rank, (int[]){rank + 1}, 1, MPI_INT, MPI_STATUS_IGNORE);
  MPI_File_read_at(file, rank, &in, 1, MPI_INT, MPI_STATUS_IGNORE);
  CHECK_EQUAL(in, -rank - 1);
  MPI_File_set_view(file, 0, MPI_INT, MPI_INT, "plain", MPI_INFO_NULL);
  MPI_File_write_at(file, rank, (int[]){rank + 1}, 1, MPI_INT, MPI_STATUS_IGNORE);
  close_file(&file);
  CHECK_EQUAL(stored_ints(path, size)[right], right + 1);
  remove_path(path);
}

static int register_unconverted(const char* name) {
  return MPI_Register_datarep(name, MPI_CONVERSION_FN_NULL, MPI_CONVERSION_FN_NULL, native_extent, NULL);
}

CASE(a_name_is_registered_once) {
  CHECK_DONE(register_unconverted("once"));
  CHECK_CLASS(register_unconverted("once"), MPI_ERR_DUP_DATAREP);
  if (!is_plait) return;
  CHECK_CLASS(register_unconverted("native"), MPI_ERR_DUP_DATAREP);
  CHECK_CLASS(register_unconverted("external32"), MPI_ERR_DUP_DATAREP);
}

CASE_FOR(with_warnings, a_conversion_that_fails_fails_the_call) {
  if (!is_plait) return;
  static Widening widening = {.step = 1, .refuses = true};
  const char* path = make_path_with_ints(blanks(2 * size), 2 * size);
  CHECK_DONE(MPI_Register_datarep("refusing", narrow_ints, widen_ints, widened_extent, &widening));
  MPI_File file = open_represented(path, "refusing");
  MPI_File_set_errhandler(file, MPI_ERRORS_RETURN);
  for (int number = 0; number < file_calls; ++number) {
    for (Direction direction = reading; direction <= writing; ++direction) {
      const Items one = int_items(pattern(1, 1), 1);
      CHECK_CLASS(try_transfer(file, file_call(number), direction, rank, one, MPI_STATUS_IGNORE),
                  MPI_ERR_CONVERSION);
    }
  }
  CHECK_CLASS(MPI_File_close(&file), MPI_ERR_CONVERSION);
  CHECK(is_blank(stored_ints(path, 2 * size), 2 * size));
  remove_path(path);
}

#if MPI_VERSION >= 4
static int widen_many(void* memory, MPI_Datatype type, MPI_Count count, void* stored, MPI_Offset position,
                      void* state) {
  return widen_ints(memory, type, (int)count, stored, position, state);
}

static int narrow_many(void* memory, MPI_Datatype type, MPI_Count count, void* stored, MPI_Offset position,
                       void* state) {
  return narrow_ints(memory, type, (int)count, stored, position, state);
}

CASE(conversion_functions_with_large_counts) {
  if (!is_plait) return;
  static Widening widening = {.step = 2};
  CHECK_DONE(MPI_Register_datarep_c("wide counts", narrow_many, widen_many, widened_extent, &widening));
  check_widening("wide counts", &widening, (FileCall){at_own_pointer, together, true}, medium);
}
#endif
