// Wrong use of files. Every rank gets the class, and the file stays usable. Faults of the file system are in
// tests/io.
#include <stdio.h>

#include "file_calls.h"

static int try_opening(const char* path, int mode) {
  MPI_File file = MPI_FILE_NULL;
  const int code = MPI_File_open(world, path, mode, MPI_INFO_NULL, &file);
  CHECK(file == MPI_FILE_NULL);
  return code;
}

static MPI_File open_forgiving_file(const char* path, int mode) {
  MPI_File file = open_file(path, mode, MPI_INFO_NULL);
  MPI_File_set_errhandler(file, MPI_ERRORS_RETURN);
  return file;
}

static int try_view(MPI_File file, MPI_Offset displacement, MPI_Datatype etype, MPI_Datatype filetype) {
  return MPI_File_set_view(file, displacement, etype, filetype, "native", MPI_INFO_NULL);
}

static void check_every_call_refuses(MPI_File file, Direction direction, Items items, int error_class) {
  for (int number = 0; number < file_calls; ++number)
    CHECK_CLASS(try_transfer(file, file_call(number), direction, 0, items, MPI_STATUS_IGNORE), error_class);
}

CASE(a_missing_file_is_not_made) {
  const char* path = make_path();
  CHECK_CLASS(try_opening(path, MPI_MODE_RDONLY), MPI_ERR_NO_SUCH_FILE);
  CHECK_CLASS(try_opening(path, MPI_MODE_WRONLY), MPI_ERR_NO_SUCH_FILE);
  CHECK_CLASS(MPI_File_delete(path, MPI_INFO_NULL), MPI_ERR_NO_SUCH_FILE);
  CHECK_EQUAL(stored_size(path), -1);
  remove_path(path);
}

CASE(an_exclusive_opening_leaves_an_old_file_alone) {
  const int mode = MPI_MODE_CREATE | MPI_MODE_EXCL | MPI_MODE_RDWR;
  const char* path = make_path_with_ints(pattern(small, 1), small);
  CHECK_CLASS(try_opening(path, mode), MPI_ERR_FILE_EXISTS);
  CHECK_CLASS(try_opening(path, mode | MPI_MODE_DELETE_ON_CLOSE), MPI_ERR_FILE_EXISTS);
  CHECK_PATTERN(stored_ints(path, small), small, 1);
  remove_path(path);
}

CASE(modes_that_contradict_themselves) {
  const int modes[] = {0,
                       MPI_MODE_CREATE,
                       MPI_MODE_RDONLY | MPI_MODE_RDWR,
                       MPI_MODE_CREATE | MPI_MODE_WRONLY | MPI_MODE_RDWR,
                       MPI_MODE_CREATE | MPI_MODE_RDONLY,
                       MPI_MODE_EXCL | MPI_MODE_RDONLY,
                       MPI_MODE_CREATE | MPI_MODE_RDWR | MPI_MODE_SEQUENTIAL};
  const char* path = make_path();
  for (int i = 0; i < LENGTH(modes); ++i) CHECK_CLASS(try_opening(path, modes[i]), MPI_ERR_AMODE);
  CHECK_EQUAL(stored_size(path), -1);
  remove_path(path);
}

CASE(names_that_no_file_can_have) {
  const char* path = make_path_with_ints(&rank, 1);
  char name[1024];
  snprintf(name, sizeof name, "%s%0300d", path, 0);
  CHECK_CLASS(try_opening(name, MPI_MODE_RDONLY), MPI_ERR_BAD_FILE);
  snprintf(name, sizeof name, "%s/below-a-file", path);
  CHECK_CLASS(try_opening(name, MPI_MODE_RDONLY), MPI_ERR_BAD_FILE);
  if (is_plait) CHECK_CLASS(try_opening(".", MPI_MODE_RDONLY), MPI_ERR_BAD_FILE);
  remove_path(path);
}

CASE(a_file_needs_an_intracommunicator) {
  if (size < 2) return;
  const char* path = make_path();
  MPI_Comm inter = make_intercommunicator();
  MPI_File file;
  MPI_Comm_set_errhandler(inter, MPI_ERRORS_RETURN);
  CHECK_CLASS(MPI_File_open(inter, path, MPI_MODE_CREATE | MPI_MODE_RDWR, MPI_INFO_NULL, &file),
              MPI_ERR_COMM);
  MPI_Comm_free(&inter);
  remove_path(path);
}

CASE_FOR(with_warnings, a_file_opened_for_reading_is_never_changed) {
  const char* path = make_path_with_ints(pattern(small, 1), small);
  MPI_File file = open_forgiving_file(path, MPI_MODE_RDONLY);
  check_every_call_refuses(file, writing, int_items(blanks(1), 1), MPI_ERR_READ_ONLY);
  CHECK_CLASS(MPI_File_set_size(file, 0), MPI_ERR_READ_ONLY);
  CHECK_CLASS(MPI_File_preallocate(file, medium), MPI_ERR_READ_ONLY);
  close_file(&file);
  CHECK_PATTERN(stored_ints(path, small), small, 1);
  remove_path(path);
}

CASE(a_file_opened_for_writing_cannot_be_read) {
  const char* path = make_path_with_ints(pattern(small, 1), small);
  int* in = blanks(1);
  MPI_File file = open_forgiving_file(path, MPI_MODE_WRONLY);
  check_every_call_refuses(file, reading, int_items(in, 1), MPI_ERR_ACCESS);
  CHECK(is_blank(in, 1));
  close_and_remove(&file, path);
}

CASE_FOR(with_warnings, a_sequential_file_has_only_the_shared_pointer) {
  const char* path = make_path();
  MPI_File file = open_forgiving_file(path, MPI_MODE_CREATE | MPI_MODE_WRONLY | MPI_MODE_SEQUENTIAL);
  CHECK_CLASS(MPI_File_seek(file, 0, MPI_SEEK_SET), MPI_ERR_UNSUPPORTED_OPERATION);
  CHECK_CLASS(MPI_File_seek_shared(file, 0, MPI_SEEK_SET), MPI_ERR_UNSUPPORTED_OPERATION);
  CHECK_CLASS(MPI_File_write(file, &rank, 1, MPI_INT, MPI_STATUS_IGNORE), MPI_ERR_UNSUPPORTED_OPERATION);
  CHECK_CLASS(MPI_File_write_at_all(file, 0, &rank, 1, MPI_INT, MPI_STATUS_IGNORE),
              MPI_ERR_UNSUPPORTED_OPERATION);
  CHECK_EQUAL(stored_size(path), 0);
  close_and_remove(&file, path);
}

CASE(ranks_that_disagree_all_hear_of_it) {
  if (size < 2 || !is_plait) return;
  const bool is_odd_one = rank == size - 1;
  const char* path = make_path_with_ints(pattern(small, 1), small);
  CHECK_CLASS(try_opening(path, MPI_MODE_RDONLY | (is_odd_one ? MPI_MODE_APPEND : 0)), MPI_ERR_NOT_SAME);
  MPI_File file = open_forgiving_file(path, MPI_MODE_RDWR);
  CHECK_CLASS(MPI_File_set_size(file, is_odd_one), MPI_ERR_NOT_SAME);
  CHECK_CLASS(MPI_File_preallocate(file, medium + is_odd_one), MPI_ERR_NOT_SAME);
  CHECK_CLASS(MPI_File_set_atomicity(file, is_odd_one), MPI_ERR_NOT_SAME);
  CHECK_CLASS(MPI_File_seek_shared(file, is_odd_one, MPI_SEEK_SET), MPI_ERR_NOT_SAME);
  CHECK_PATTERN(stored_ints(path, small), small, 1);
  close_and_remove(&file, path);
}

CASE_FOR(with_warnings, bad_arguments_of_a_transfer_have_their_class) {
  const char* path = make_path();
  int* data = blanks(small);
  MPI_Datatype uncommitted;
  MPI_Type_vector(2, 1, 2, MPI_INT, &uncommitted);
  MPI_File file = open_forgiving_file(path, MPI_MODE_CREATE | MPI_MODE_RDWR);
  view_as_ints(file);
  for (Direction direction = reading; direction <= writing; ++direction) {
    check_every_call_refuses(file, direction, int_items(data, -1), MPI_ERR_COUNT);
    check_every_call_refuses(file, direction, (Items){data, 1, MPI_DATATYPE_NULL}, MPI_ERR_TYPE);
    check_every_call_refuses(file, direction, (Items){data, 1, uncommitted}, MPI_ERR_TYPE);
    if (is_plait) check_every_call_refuses(file, direction, int_items(NULL, 1), MPI_ERR_BUFFER);
    for (Manner manner = alone; manner < manners; ++manner) {
      const FileCall call = {at_offset, manner, false};
      CHECK_CLASS(try_transfer(file, call, direction, -1, int_items(data, 1), MPI_STATUS_IGNORE),
                  MPI_ERR_ARG);
    }
  }
  CHECK_EQUAL(position_in(file), 0);
  CHECK_EQUAL(stored_size(path), 0);
  MPI_Type_free(&uncommitted);
  close_and_remove(&file, path);
}

// The standard forbids this, but asks for no check.
CASE_FOR(with_warnings, less_than_an_etype_is_refused_or_written) {
  const char* path = make_path();
  MPI_File file = open_forgiving_file(path, MPI_MODE_CREATE | MPI_MODE_RDWR);
  view_as_ints(file);
  const int code = MPI_File_write_all(file, "abc", 3, MPI_BYTE, MPI_STATUS_IGNORE);
  close_file(&file);
  CHECK_EQUAL(stored_size(path), code == MPI_SUCCESS ? 3 : 0);
  remove_path(path);
}

CASE_FOR(with_warnings, bad_offsets_and_sizes_are_refused) {
  const char* path = make_path();
  MPI_Offset bytes;
  MPI_File file = open_forgiving_file(path, MPI_MODE_CREATE | MPI_MODE_RDWR);
  view_as_ints(file);
  CHECK_DONE(MPI_File_seek(file, 2, MPI_SEEK_SET));
  CHECK_CLASS(MPI_File_seek(file, -3, MPI_SEEK_CUR), MPI_ERR_ARG);
  CHECK_CLASS(MPI_File_seek(file, -1, MPI_SEEK_END), MPI_ERR_ARG);
  CHECK_CLASS(MPI_File_seek(file, 0, 12345), MPI_ERR_ARG);
  CHECK_CLASS(MPI_File_seek_shared(file, -1, MPI_SEEK_SET), MPI_ERR_ARG);
  CHECK_CLASS(MPI_File_get_byte_offset(file, -1, &bytes), MPI_ERR_ARG);
  CHECK_CLASS(MPI_File_set_size(file, -1), MPI_ERR_ARG);
  CHECK_CLASS(MPI_File_preallocate(file, -1), MPI_ERR_ARG);
  // Times the four bytes of an etype, this wraps round to 0.
  if (is_plait)
    CHECK(MPI_File_write_at(file, (MPI_Offset)1 << 62, &rank, 1, MPI_INT, MPI_STATUS_IGNORE) != MPI_SUCCESS);
  CHECK_EQUAL(position_in(file), 2);
  CHECK_EQUAL(stored_size(path), 0);
  close_and_remove(&file, path);
}

CASE_FOR(with_warnings, a_bad_view_leaves_the_old_one) {
  const char* path = make_path();
  MPI_Offset bytes = 0;
  MPI_Datatype uncommitted;
  MPI_Type_vector(2, 1, 2, MPI_INT, &uncommitted);
  MPI_File file = open_forgiving_file(path, MPI_MODE_CREATE | MPI_MODE_RDWR);
  CHECK_DONE(try_view(file, 100, MPI_INT, MPI_INT));
  CHECK_CLASS(MPI_File_set_view(file, 0, MPI_INT, MPI_INT, "cuneiform", MPI_INFO_NULL),
              MPI_ERR_UNSUPPORTED_DATAREP);
  CHECK_CLASS(try_view(file, -8, MPI_INT, MPI_INT), MPI_ERR_ARG);
  CHECK_CLASS(try_view(file, MPI_DISPLACEMENT_CURRENT, MPI_INT, MPI_INT), MPI_ERR_ARG);
  // Libraries differ on the class of these.
  CHECK(try_view(file, 0, MPI_DATATYPE_NULL, MPI_INT) != MPI_SUCCESS);
  CHECK(try_view(file, 0, MPI_INT, MPI_DATATYPE_NULL) != MPI_SUCCESS);
  CHECK(try_view(file, 0, MPI_INT, uncommitted) != MPI_SUCCESS);
  CHECK(try_view(file, 0, MPI_INT, MPI_SHORT) != MPI_SUCCESS);
  CHECK_DONE(MPI_File_get_byte_offset(file, 1, &bytes));
  CHECK_EQUAL(bytes, 104);
  MPI_Type_free(&uncommitted);
  close_and_remove(&file, path);
}

CASE_FOR(with_warnings, ranks_still_share_a_pointer_after_one_had_a_bad_view) {
  const char* path = make_path();
  MPI_File file = open_forgiving_file(path, MPI_MODE_CREATE | MPI_MODE_RDWR);
  CHECK_EQUAL(try_view(file, rank == 0 ? -8 : 0, MPI_INT, MPI_INT) == MPI_SUCCESS, rank != 0);
  view_as_ints(file);
  CHECK_DONE(MPI_File_write_shared(file, &rank, 1, MPI_INT, MPI_STATUS_IGNORE));
  close_file(&file);
  CHECK_EQUAL(stored_size(path), size * (long long)sizeof(int));
  remove_path(path);
}

CASE_FOR(with_warnings, a_bad_view_leaves_the_shared_pointer) {
  const char* path = make_path();
  MPI_File file = open_forgiving_file(path, MPI_MODE_CREATE | MPI_MODE_RDWR);
  view_as_ints(file);
  CHECK_DONE(MPI_File_write_ordered(file, &rank, 1, MPI_INT, MPI_STATUS_IGNORE));
  CHECK_CLASS(try_view(file, -8, MPI_INT, MPI_INT), MPI_ERR_ARG);
  CHECK_EQUAL(shared_position_in(file), size);
  close_and_remove(&file, path);
}

CASE(a_filetype_that_overlaps_itself_may_be_read) {
  const char* path = make_path_with_ints((int[]){10, 11, 12}, 3);
  int got[4];
  MPI_Datatype twice;
  MPI_Type_indexed(2, (int[]){2, 2}, (int[]){0, 1}, MPI_INT, &twice);
  MPI_File file = open_forgiving_file(path, MPI_MODE_RDONLY);
  CHECK_DONE(try_view(file, 0, MPI_INT, twice = committed(twice)));
  CHECK_DONE(MPI_File_read_all(file, got, 4, MPI_INT, MPI_STATUS_IGNORE));
  CHECK(got[0] == 10 && got[1] == 11 && got[2] == 11 && got[3] == 12);
  MPI_Type_free(&twice);
  close_and_remove(&file, path);
}

// The barrier lets the others hear of the refusal before they begin.
CASE_FOR(with_warnings, a_write_that_another_rank_spoils_fails_again_at_close) {
  if (!is_plait || size == 1) return;
  const char* path = make_path();
  MPI_File file = open_forgiving_file(path, MPI_MODE_CREATE | MPI_MODE_RDWR);
  if (rank == 0) CHECK_CLASS(MPI_File_write_all_begin(file, &rank, -1, MPI_INT), MPI_ERR_COUNT);
  MPI_Barrier(world);
  if (rank != 0) CHECK_DONE(MPI_File_write_all_begin(file, &rank, 1, MPI_INT));
  if (rank != 0) CHECK(MPI_File_write_all_end(file, &rank, MPI_STATUS_IGNORE) != MPI_SUCCESS);
  CHECK(MPI_File_close(&file) != MPI_SUCCESS);
  remove_path(path);
}

CASE_FOR(with_warnings, the_null_file_is_no_file) {
  MPI_File file = MPI_FILE_NULL;
  MPI_Offset bytes;
  CHECK_CLASS(MPI_File_get_size(file, &bytes), MPI_ERR_FILE);
  CHECK_CLASS(MPI_File_write(file, &rank, 1, MPI_INT, MPI_STATUS_IGNORE), MPI_ERR_FILE);
  CHECK_CLASS(MPI_File_sync(file), MPI_ERR_FILE);
  CHECK_CLASS(MPI_File_close(&file), MPI_ERR_FILE);
}

CASE_FOR(with_warnings, split_calls_come_in_pairs) {
  const char* path = make_path();
  MPI_File file = open_forgiving_file(path, MPI_MODE_CREATE | MPI_MODE_RDWR);
  view_as_ints(file);
  CHECK(MPI_File_write_at_all_end(file, &rank, MPI_STATUS_IGNORE) != MPI_SUCCESS);
  CHECK_DONE(MPI_File_write_at_all_begin(file, rank, &rank, 1, MPI_INT));
  CHECK(MPI_File_write_at_all_begin(file, size + rank, &rank, 1, MPI_INT) != MPI_SUCCESS);
  CHECK_DONE(MPI_File_write_at_all_end(file, &rank, MPI_STATUS_IGNORE));
  close_file(&file);
  CHECK_EQUAL(stored_ints(path, size)[right], right);
  remove_path(path);
}
