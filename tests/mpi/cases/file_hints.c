// The hints of a file.
#include <stdlib.h>

#include "files.h"

// It is empty if the file reports none.
static const char* file_hint(MPI_File file, const char* key) {
  char* value = memset(scratch(MPI_MAX_INFO_VAL + 1), 0, MPI_MAX_INFO_VAL + 1);
  int is_set = 0;
  MPI_Info used;
  MPI_File_get_info(file, &used);
  MPI_Info_get(used, key, MPI_MAX_INFO_VAL, value, &is_set);
  MPI_Info_free(&used);
  return value;
}

static long file_number_hint(MPI_File file, const char* key) {
  return strtol(file_hint(file, key), NULL, 10);
}

static MPI_Info make_one_hint(const char* key, const char* value) {
  MPI_Info hints;
  MPI_Info_create(&hints);
  MPI_Info_set(hints, key, value);
  return hints;
}

CASE(the_hints_given_at_opening_are_reported) {
  const char* path = make_path();
  MPI_Info hints = make_one_hint("cb_buffer_size", "131072");
  set_number_hint(hints, "cb_nodes", size);
  MPI_Info_set(hints, "romio_cb_read", "enable");
  MPI_Info_set(hints, "romio_cb_write", "disable");
  MPI_Info_set(hints, "romio_ds_read", "disable");
  MPI_Info_set(hints, "striping_unit", "65536");
  MPI_Info_set(hints, "striping_factor", "4");
  MPI_File file = open_file(path, MPI_MODE_CREATE | MPI_MODE_RDWR, hints);
  CHECK_EQUAL(file_number_hint(file, "cb_buffer_size"), 131072);
  CHECK_TEXT(file_hint(file, "romio_cb_read"), "enable");
  CHECK_TEXT(file_hint(file, "romio_cb_write"), "disable");
  CHECK_TEXT(file_hint(file, "romio_ds_read"), "disable");
  if (is_plait) {
    CHECK_EQUAL(file_number_hint(file, "cb_nodes"), size);
    CHECK_EQUAL(file_number_hint(file, "striping_unit"), 65536);
    CHECK_EQUAL(file_number_hint(file, "striping_factor"), 4);
  }
  close_and_remove(&file, path);
}

CASE(later_hints_change_only_what_they_name) {
  const char* path = make_path();
  MPI_Info buffer = make_one_hint("cb_buffer_size", "262144");
  MPI_Info reads = make_one_hint("romio_cb_read", "disable");
  MPI_File file = open_file(path, MPI_MODE_CREATE | MPI_MODE_RDWR, make_one_hint("romio_cb_write", "enable"));
  MPI_File_set_info(file, buffer);
  MPI_File_set_view(file, 0, MPI_INT, MPI_INT, "native", reads);
  MPI_Info_free(&buffer);
  MPI_Info_free(&reads);
  view_as_ints(file);
  CHECK_TEXT(file_hint(file, "romio_cb_write"), "enable");
  CHECK_EQUAL(file_number_hint(file, "cb_buffer_size"), 262144);
  CHECK_TEXT(file_hint(file, "romio_cb_read"), "disable");
  close_and_remove(&file, path);
}

CASE(hints_that_make_no_sense_are_ignored) {
  if (!is_plait) return;
  const char* values[] = {"0", "-5", "plenty", "99999999999999999999999"};
  const char* keys[] = {"cb_buffer_size",  "cb_nodes",       "striping_unit",
                        "striping_factor", "romio_cb_write", "colour"};
  for (int i = 0; i < LENGTH(values); ++i) {
    const char* path = make_path();
    MPI_Info hints;
    MPI_Info_create(&hints);
    for (int key = 0; key < LENGTH(keys); ++key) MPI_Info_set(hints, keys[key], values[i]);
    MPI_File file = open_file(path, MPI_MODE_CREATE | MPI_MODE_RDWR, hints);
    CHECK(file_number_hint(file, "cb_buffer_size") > 0 && file_number_hint(file, "cb_nodes") > 0);
    view_interleaved(file, 1);
    MPI_File_write_all(file, (int[]){rank, rank}, 2, MPI_INT, MPI_STATUS_IGNORE);
    close_file(&file);
    CHECK_EQUAL(stored_ints(path, 2 * size)[size + right], right);
    remove_path(path);
  }
}
