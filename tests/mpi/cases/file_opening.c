// Opening, closing and deleting files.
#include <glob.h>
#include <stdio.h>
#include <unistd.h>

#include "files.h"

static const char* joined(const char* start, const char* end) {
  const size_t bytes = strlen(start) + strlen(end) + 1;
  char* text = scratch(bytes);
  snprintf(text, bytes, "%s%s", start, end);
  return text;
}

CASE(a_new_file_is_empty_and_remembers_its_mode) {
  const int modes[] = {MPI_MODE_CREATE | MPI_MODE_WRONLY, MPI_MODE_CREATE | MPI_MODE_EXCL | MPI_MODE_RDWR,
                       MPI_MODE_CREATE | MPI_MODE_UNIQUE_OPEN | MPI_MODE_APPEND | MPI_MODE_RDWR};
  for (int i = 0; i < LENGTH(modes); ++i) {
    const char* path = make_path();
    MPI_File file = open_file(path, modes[i], MPI_INFO_NULL);
    int mode = 0;
    MPI_File_get_amode(file, &mode);
    CHECK_EQUAL(mode, modes[i]);
    CHECK_EQUAL(size_of_file(file), 0);
    CHECK(MPI_File_f2c(MPI_File_c2f(file)) == file);
    close_file(&file);
    CHECK_EQUAL(stored_size(path), 0);
    remove_path(path);
  }
  CHECK(MPI_File_f2c(MPI_File_c2f(MPI_FILE_NULL)) == MPI_FILE_NULL);
}

CASE(opening_never_truncates) {
  const int modes[] = {MPI_MODE_RDONLY, MPI_MODE_WRONLY, MPI_MODE_CREATE | MPI_MODE_WRONLY,
                       MPI_MODE_CREATE | MPI_MODE_RDWR};
  const char* path = make_path_with_ints(pattern(medium, 1), medium);
  for (int i = 0; i < LENGTH(modes); ++i) {
    MPI_File file = open_file(path, modes[i], MPI_INFO_NULL);
    CHECK_EQUAL(position_in(file), 0);
    close_file(&file);
    CHECK_PATTERN(stored_ints(path, medium), medium, 1);
  }
  remove_path(path);
}

CASE(appending_only_starts_the_pointers_at_the_end) {
  const char* path = make_path_holding("0123456789", 10);
  MPI_File file = open_file(path, MPI_MODE_WRONLY | MPI_MODE_APPEND, MPI_INFO_NULL);
  CHECK_EQUAL(position_in(file), 10);
  CHECK_EQUAL(shared_position_in(file), 10);
  MPI_Barrier(world);
  if (rank == size - 1) {
    MPI_File_write(file, "ab", 2, MPI_CHAR, MPI_STATUS_IGNORE);
    MPI_File_write_at(file, 1, "cd", 2, MPI_CHAR, MPI_STATUS_IGNORE);
  }
  close_file(&file);
  CHECK(memcmp(stored_bytes(path, 12), "0cd3456789ab", 12) == 0);
  remove_path(path);
}

CASE(a_file_can_be_deleted_on_closing) {
  const char* path = make_path();
  int found = -1;
  MPI_File file = open_file(path, MPI_MODE_CREATE | MPI_MODE_RDWR | MPI_MODE_DELETE_ON_CLOSE, MPI_INFO_NULL);
  view_as_ints(file);
  MPI_File_write_at(file, rank, &rank, 1, MPI_INT, MPI_STATUS_IGNORE);
  publish_writes(file);
  MPI_File_read_at(file, right, &found, 1, MPI_INT, MPI_STATUS_IGNORE);
  CHECK_EQUAL(found, right);
  close_file(&file);
  CHECK_EQUAL(stored_size(path), -1);
  remove_path(path);
}

static void create_and_delete(const char* name, const char* path) {
  MPI_File file = open_for_update(name);
  MPI_File_write_ordered(file, "x", 1, MPI_CHAR, MPI_STATUS_IGNORE);
  close_file(&file);
  CHECK_EQUAL(stored_size(path), size);
  MPI_Barrier(world);
  if (rank == size - 1) CHECK_DONE(MPI_File_delete(name, MPI_INFO_NULL));
  MPI_Barrier(world);
  CHECK_EQUAL(stored_size(path), -1);
  remove_path(path);
}

CASE(one_rank_deletes_a_file) {
  const char* path = make_path();
  create_and_delete(path, path);
}

CASE(a_file_system_prefix_is_no_part_of_the_name) {
  const char* prefixes[] = {"ufs:", "nfs:", "lustre:", "gpfs:"};
  for (int i = 0; is_plait && i < LENGTH(prefixes); ++i) {
    const char* path = make_path();
    create_and_delete(joined(prefixes[i], path), path);
  }
}

CASE(any_other_colon_is_part_of_the_name) {
  if (!is_plait) return;
  const char* path = joined(make_path(), " at 12:30");
  create_and_delete(path, path);
}

CASE(a_file_keeps_the_group_of_a_freed_communicator) {
  const char* path = make_path();
  int likeness = MPI_UNEQUAL;
  MPI_Comm reversed;
  MPI_Group expected, found;
  MPI_File file;
  MPI_Comm_split(world, 0, -rank, &reversed);
  MPI_Comm_group(reversed, &expected);
  CHECK_DONE(MPI_File_open(reversed, path, MPI_MODE_CREATE | MPI_MODE_WRONLY, MPI_INFO_NULL, &file));
  MPI_Comm_free(&reversed);
  CHECK_DONE(MPI_File_get_group(file, &found));
  MPI_Group_compare(found, expected, &likeness);
  CHECK_EQUAL(likeness, MPI_IDENT);
  CHECK_DONE(MPI_File_write_ordered(file, &rank, 1, MPI_INT, MPI_STATUS_IGNORE));
  close_file(&file);
  CHECK_EQUAL(stored_ints(path, size)[size - 1 - rank], rank);
  MPI_Group_free(&expected);
  MPI_Group_free(&found);
  remove_path(path);
}

CASE(each_rank_opens_the_same_file_by_itself) {
  const char* path = make_path();
  MPI_File file;
  CHECK_DONE(MPI_File_open(MPI_COMM_SELF, path, MPI_MODE_CREATE | MPI_MODE_WRONLY, MPI_INFO_NULL, &file));
  view_interleaved(file, 1);
  CHECK_DONE(MPI_File_write_all(file, (int[]){rank, -rank}, 2, MPI_INT, MPI_STATUS_IGNORE));
  close_file(&file);
  const int* stored = stored_ints(path, 2 * size);
  for (int i = 0; i < size; ++i) CHECK(stored[i] == i && stored[size + i] == -i);
  remove_path(path);
}

CASE(the_messages_of_a_file_never_reach_the_program) {
  const char* path = make_path();
  int in = -1;
  MPI_Request request;
  MPI_Status status;
  MPI_Comm listening;
  MPI_File file;
  MPI_Info hints = hints_for(one_aggregator, medium);
  MPI_Comm_dup(world, &listening);
  MPI_Irecv(&in, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, listening, &request);
  CHECK_DONE(MPI_File_open(listening, path, MPI_MODE_CREATE | MPI_MODE_WRONLY, hints, &file));
  CHECK_DONE(MPI_File_write_shared(file, &rank, 1, MPI_INT, MPI_STATUS_IGNORE));
  view_interleaved(file, 1);
  CHECK_DONE(MPI_File_write_all(file, pattern(small, rank), small, MPI_INT, MPI_STATUS_IGNORE));
  close_and_remove(&file, path);
  MPI_Send(&rank, 1, MPI_INT, right, 7, listening);
  MPI_Wait(&request, &status);
  CHECK_STATUS(status, left, 7, 1);
  MPI_Comm_free(&listening);
  MPI_Info_free(&hints);
}

static bool holds_open(const char* path) {
  glob_t links;
  bool is_found = false;
  CHECK_EQUAL(glob("/proc/self/fd/*", 0, NULL, &links), 0);
  // The folder's random name is enough, and the rest of the path may lead through links.
  const char* unique = strstr(path, "mpi-cases-");
  for (size_t i = 0; i < links.gl_pathc; ++i) {
    char target[1024] = "";
    is_found |= readlink(links.gl_pathv[i], target, sizeof target - 1) > 0 && strstr(target, unique) != NULL;
  }
  globfree(&links);
  return is_found;
}

CASE(closing_gives_the_descriptors_back) {
  const char* path = make_path();
  MPI_File file = open_for_update(path);
  MPI_File_write_ordered(file, &rank, 1, MPI_INT, MPI_STATUS_IGNORE);
  CHECK(holds_open(path));
  close_file(&file);
  CHECK(!holds_open(path));
  remove_path(path);
}
