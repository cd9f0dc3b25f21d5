// The error handlers of files.
#include "file_calls.h"

static struct {
  int calls, code;
  MPI_File file;
} file_failures;

static void note_file_failure(MPI_File* file, int* code, ...) {
  ++file_failures.calls;
  file_failures.code = *code;
  file_failures.file = *file;
}

static void check_handled_once(MPI_File file, int error_class) {
  CHECK_EQUAL(file_failures.calls, 1);
  CHECK_CLASS(file_failures.code, error_class);
  CHECK(file_failures.file == file);
  file_failures.calls = 0;
}

static void note_failures_of(MPI_File file) {
  MPI_Errhandler handler;
  CHECK_DONE(MPI_File_create_errhandler(note_file_failure, &handler));
  CHECK_DONE(MPI_File_set_errhandler(file, handler));
  MPI_Errhandler_free(&handler);
}

static bool returns_its_errors(MPI_File file) {
  MPI_Errhandler handler;
  CHECK_DONE(MPI_File_get_errhandler(file, &handler));
  const bool returns = handler == MPI_ERRORS_RETURN;
  MPI_Errhandler_free(&handler);
  return returns;
}

static MPI_File open_with_default_handler(const char* path) {
  MPI_File file;
  CHECK_DONE(MPI_File_open(world, path, MPI_MODE_CREATE | MPI_MODE_RDWR, MPI_INFO_NULL, &file));
  return file;
}

static int seek_nowhere(MPI_File file) { return MPI_File_seek(file, -1, MPI_SEEK_SET); }

CASE(files_return_their_errors_by_default) {
  const char* path = make_path();
  MPI_File file = open_with_default_handler(path);
  CHECK(returns_its_errors(MPI_FILE_NULL) && returns_its_errors(file));
  CHECK_CLASS(seek_nowhere(file), MPI_ERR_ARG);
  close_and_remove(&file, path);
}

CASE(a_handler_gets_the_file_and_the_code) {
  const char* path = make_path();
  MPI_File file = open_with_default_handler(path);
  note_failures_of(file);
  CHECK(!returns_its_errors(file) && returns_its_errors(MPI_FILE_NULL));
  CHECK_CLASS(seek_nowhere(file), MPI_ERR_ARG);
  check_handled_once(file, MPI_ERR_ARG);
  CHECK_DONE(MPI_File_call_errhandler(file, MPI_ERR_QUOTA));
  check_handled_once(file, MPI_ERR_QUOTA);
  close_and_remove(&file, path);
}

CASE_FOR(with_warnings, every_call_reports_to_the_handler_once) {
  const char* path = make_path_with_ints(&rank, 1);
  MPI_File file = open_file(path, MPI_MODE_RDONLY, MPI_INFO_NULL);
  note_failures_of(file);
  for (int number = 0; number < file_calls; ++number) {
    const int code =
        try_transfer(file, file_call(number), writing, 0, int_items(&rank, -1), MPI_STATUS_IGNORE);
    CHECK(code != MPI_SUCCESS);
    check_handled_once(file, class_of(code));
  }
  close_and_remove(&file, path);
}

CASE(the_handler_of_the_null_file_serves_open_and_delete) {
  const char* path = make_path();
  MPI_File file;
  note_failures_of(MPI_FILE_NULL);
  CHECK_CLASS(MPI_File_open(world, path, MPI_MODE_RDONLY, MPI_INFO_NULL, &file), MPI_ERR_NO_SUCH_FILE);
  check_handled_once(MPI_FILE_NULL, MPI_ERR_NO_SUCH_FILE);
  CHECK_CLASS(MPI_File_delete(path, MPI_INFO_NULL), MPI_ERR_NO_SUCH_FILE);
  check_handled_once(MPI_FILE_NULL, MPI_ERR_NO_SUCH_FILE);
  MPI_File_set_errhandler(MPI_FILE_NULL, MPI_ERRORS_RETURN);
  remove_path(path);
}

CASE(a_file_inherits_the_handler_that_the_null_file_has_at_its_opening) {
  const char* path = make_path();
  MPI_File earlier = open_with_default_handler(path);
  note_failures_of(MPI_FILE_NULL);
  MPI_File later = open_with_default_handler(path);
  CHECK_CLASS(seek_nowhere(earlier), MPI_ERR_ARG);
  CHECK_EQUAL(file_failures.calls, 0);
  MPI_File_set_errhandler(MPI_FILE_NULL, MPI_ERRORS_RETURN);
  CHECK_CLASS(seek_nowhere(later), MPI_ERR_ARG);
  check_handled_once(later, MPI_ERR_ARG);
  close_file(&earlier);
  close_and_remove(&later, path);
}

CASE_FOR(on_request, the_last_rank_misuses_a_file_whose_errors_are_fatal) {
  const char* path = make_path();
  MPI_File file = open_for_update(path);
  remove_path(path);
  MPI_Barrier(world);
  if (rank == size - 1) seek_nowhere(file);
  close_file(&file);
}
