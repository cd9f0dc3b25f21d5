// Makes, inspects and removes the files of files.h.
#include <dirent.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "files.h"

const char* make_path(void) {
  enum { longest = 512 };
  char* path = memset(scratch(longest), 0, longest);
  if (rank == 0) {
    const char* parent = getenv("TMPDIR");
    char folder[longest / 2];
    snprintf(folder, sizeof folder, "%s/mpi-cases-XXXXXX", parent != NULL ? parent : "/tmp");
    CHECK(mkdtemp(folder) != NULL);
    snprintf(path, longest, "%s/data", folder);
  }
  MPI_Bcast(path, longest, MPI_CHAR, 0, world);
  return path;
}

const char* make_path_holding(const void* bytes, size_t count) {
  const char* path = make_path();
  if (rank == 0) {
    FILE* stream = fopen(path, "w");
    CHECK(stream != NULL && fwrite(bytes, 1, count, stream) == count && fclose(stream) == 0);
  }
  MPI_Barrier(world);
  return path;
}

const char* make_path_with_ints(const int* numbers, int count) {
  return make_path_holding(numbers, count * sizeof(int));
}

static const char* folder_of(const char* path) {
  const size_t length = strrchr(path, '/') - path;
  char* folder = memcpy(scratch(length + 1), path, length);
  folder[length] = '\0';
  return folder;
}

static int files_beside(const char* path) {
  DIR* folder = opendir(folder_of(path));
  CHECK(folder != NULL);
  int others = 0;
  for (const struct dirent* entry = readdir(folder); entry != NULL; entry = readdir(folder))
    others += entry->d_type != DT_DIR && strcmp(entry->d_name, strrchr(path, '/') + 1) != 0;
  closedir(folder);
  return others;
}

void remove_path(const char* path) {
  MPI_Barrier(world);
  if (rank != 0) return;
  unlink(path);
  if (is_plait) CHECK_EQUAL(files_beside(path), 0);
  rmdir(folder_of(path));
}

MPI_File open_file(const char* path, int mode, MPI_Info hints) {
  MPI_File file;
  CHECK_DONE(MPI_File_open(world, path, mode, hints, &file));
  CHECK_DONE(MPI_File_set_errhandler(file, MPI_ERRORS_ARE_FATAL));
  if (hints != MPI_INFO_NULL) MPI_Info_free(&hints);
  return file;
}

MPI_File open_for_update(const char* path) {
  return open_file(path, MPI_MODE_CREATE | MPI_MODE_RDWR, MPI_INFO_NULL);
}

void close_file(MPI_File* file) {
  CHECK_DONE(MPI_File_close(file));
  CHECK(*file == MPI_FILE_NULL);
  MPI_Barrier(world);
}

void close_and_remove(MPI_File* file, const char* path) {
  // A job that is killed would leave what lies there now.
  if (is_plait) CHECK_EQUAL(files_beside(path), 0);
  close_file(file);
  remove_path(path);
}

void publish_writes(MPI_File file) {
  MPI_File_sync(file);
  MPI_Barrier(world);
  MPI_File_sync(file);
}

void view_as_ints(MPI_File file) {
  CHECK_DONE(MPI_File_set_view(file, 0, MPI_INT, MPI_INT, "native", MPI_INFO_NULL));
}

void view_interleaved(MPI_File file, int block) {
  MPI_Datatype comb = make_comb(block, block * size);
  const MPI_Offset displacement = (MPI_Offset)sizeof(int) * block * rank;
  CHECK_DONE(MPI_File_set_view(file, displacement, MPI_INT, comb, "native", MPI_INFO_NULL));
  MPI_Type_free(&comb);
}

MPI_Datatype make_comb(int block, int period) {
  MPI_Datatype tooth, comb;
  MPI_Type_contiguous(block, MPI_INT, &tooth);
  MPI_Type_create_resized(tooth, 0, period * (MPI_Aint)sizeof(int), &comb);
  MPI_Type_free(&tooth);
  return committed(comb);
}

MPI_Datatype committed(MPI_Datatype type) {
  MPI_Type_commit(&type);
  return type;
}

void free_if_derived(MPI_Datatype* type) {
  int integers, addresses, types, combiner;
  MPI_Type_get_envelope(*type, &integers, &addresses, &types, &combiner);
  if (combiner != MPI_COMBINER_NAMED) MPI_Type_free(type);
}

static MPI_Offset offset_from(int (*query)(MPI_File, MPI_Offset*), MPI_File file) {
  MPI_Offset offset = -1;
  CHECK_DONE(query(file, &offset));
  return offset;
}

MPI_Offset position_in(MPI_File file) { return offset_from(MPI_File_get_position, file); }
MPI_Offset shared_position_in(MPI_File file) { return offset_from(MPI_File_get_position_shared, file); }
MPI_Offset size_of_file(MPI_File file) { return offset_from(MPI_File_get_size, file); }

long long stored_size(const char* path) {
  struct stat facts;
  return stat(path, &facts) == 0 ? facts.st_size : -1;
}

static ssize_t read_stored(const char* path, size_t start, void* bytes, size_t count) {
  const int descriptor = open(path, O_RDONLY);
  const ssize_t found = pread(descriptor, bytes, count, (off_t)start);
  close(descriptor);
  return found;
}

void* stored_bytes(const char* path, size_t count) {
  void* bytes = scratch(count);
  CHECK_EQUAL(stored_size(path), (long long)count);
  CHECK_EQUAL(read_stored(path, 0, bytes, count), (long long)count);
  return bytes;
}

int* stored_ints(const char* path, int count) { return stored_bytes(path, count * sizeof(int)); }

void await_stored_ints(const char* path, int first, const int* numbers, int count) {
  const size_t bytes = count * sizeof(int);
  int* found = blanks(count);
  while (memcmp(found, numbers, bytes) != 0) {
    usleep(1000);
    CHECK(read_stored(path, first * sizeof(int), found, bytes) >= 0);
  }
}

void set_number_hint(MPI_Info hints, const char* key, int number) {
  char digits[16];
  snprintf(digits, sizeof digits, "%d", number);
  MPI_Info_set(hints, key, digits);
}

MPI_Info hints_for(Tuning tuning, int file_bytes) {
  if (tuning == untuned) return MPI_INFO_NULL;
  const char* choice = tuning == none_aggregates ? "disable" : "enable";
  const int aggregators = tuning == one_aggregator ? 1 : tuning == two_aggregators ? 2 : size;
  MPI_Info hints;
  MPI_Info_create(&hints);
  MPI_Info_set(hints, "romio_cb_read", choice);
  MPI_Info_set(hints, "romio_cb_write", choice);
  MPI_Info_set(hints, "romio_ds_read", tuning % 2 == 0 ? "disable" : "enable");
  set_number_hint(hints, "cb_nodes", aggregators);
  // An odd size makes the rounds end within an item.
  set_number_hint(hints, "cb_buffer_size", (file_bytes / aggregators / 3 + 64) | 1);
  if (tuning == all_aggregate) {
    set_number_hint(hints, "striping_unit", 4096 * (file_bytes / 100000 + 1));
    set_number_hint(hints, "striping_factor", size);
  }
  return hints;
}
