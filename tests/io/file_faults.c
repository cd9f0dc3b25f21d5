// file_faults PATH CALL [KEY=VALUE]...
//
// Opens a file with these hints, makes one call, and closes it. Each rank prints what it was told, as in
// "rank 1: open SUCCESS, write_all NO_SPACE, close NO_SPACE, data lost". Every rank but the first writes 2
// MiB, in blocks that interleave. The first writes nothing, so that as an aggregator it fails only for
// others.
#include <fcntl.h>
#include <mpi.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { block_bytes = 1024, blocks = 2048 };

static int rank, size;
static char data[blocks * block_bytes];

static const char* name_of_class(int code) {
  int error_class = -1;
  MPI_Error_class(code, &error_class);
  if (error_class == MPI_SUCCESS) return "SUCCESS";
  if (error_class == MPI_ERR_ACCESS) return "ACCESS";
  if (error_class == MPI_ERR_BAD_FILE) return "BAD_FILE";
  if (error_class == MPI_ERR_NO_SPACE) return "NO_SPACE";
  if (error_class == MPI_ERR_NO_SUCH_FILE) return "NO_SUCH_FILE";
  if (error_class == MPI_ERR_NOT_SAME) return "NOT_SAME";
  if (error_class == MPI_ERR_READ_ONLY) return "READ_ONLY";
  return "another class";
}

static MPI_Info parse_hints(char** words) {
  MPI_Info hints;
  MPI_Info_create(&hints);
  for (; *words != NULL; ++words) {
    const char* key = strsep(words, "=");
    MPI_Info_set(hints, key, *words);
  }
  return hints;
}

static MPI_Offset start_of_block(int index) { return ((MPI_Offset)index * size + rank) * block_bytes; }

static void view_own_blocks(MPI_File file) {
  MPI_Datatype own;
  MPI_Type_vector(blocks, block_bytes, size * block_bytes, MPI_CHAR, &own);
  MPI_Type_commit(&own);
  MPI_File_set_view(file, start_of_block(0), MPI_CHAR, own, "native", MPI_INFO_NULL);
  MPI_Type_free(&own);
}

static int finish(int code_of_start, MPI_Request* request) {
  return code_of_start != MPI_SUCCESS ? code_of_start : MPI_Wait(request, MPI_STATUS_IGNORE);
}

static int write_in_halves(MPI_File file, int count) {
  const int code = MPI_File_write_all_begin(file, data, count, MPI_CHAR);
  return code != MPI_SUCCESS ? code : MPI_File_write_all_end(file, data, MPI_STATUS_IGNORE);
}

static int write_each_block(MPI_File file, int count) {
  int code = MPI_SUCCESS;
  for (int start = 0; start < count; start += block_bytes)
    code = MPI_File_write(file, data + start, block_bytes, MPI_CHAR, MPI_STATUS_IGNORE);
  return code;
}

static int make_call(MPI_File file, const char* call) {
  const int count = rank == 0 ? 0 : (int)sizeof data;
  MPI_Request request;
  if (strcmp(call, "write") == 0) return MPI_File_write(file, data, count, MPI_CHAR, MPI_STATUS_IGNORE);
  if (strcmp(call, "write_each_block") == 0) return write_each_block(file, count);
  if (strcmp(call, "iwrite") == 0)
    return finish(MPI_File_iwrite(file, data, count, MPI_CHAR, &request), &request);
  if (strcmp(call, "write_all") == 0)
    return MPI_File_write_all(file, data, count, MPI_CHAR, MPI_STATUS_IGNORE);
  if (strcmp(call, "iwrite_all") == 0)
    return finish(MPI_File_iwrite_all(file, data, count, MPI_CHAR, &request), &request);
  if (strcmp(call, "write_all_begin") == 0) return write_in_halves(file, count);
  if (strcmp(call, "preallocate") == 0) return MPI_File_preallocate(file, (MPI_Offset)sizeof data * size);
  return MPI_Abort(MPI_COMM_WORLD, 2);
}

static bool is_stored(const char* path) {
  const int descriptor = open(path, O_RDONLY);
  char found[block_bytes];
  bool is_intact = true;
  for (int i = 0; rank != 0 && i < blocks && is_intact; ++i) {
    is_intact = pread(descriptor, found, block_bytes, start_of_block(i)) == block_bytes &&
                memcmp(found, data, block_bytes) == 0;
  }
  close(descriptor);
  return is_intact;
}

static void use_file(MPI_File file, const char* path, const char* call) {
  view_own_blocks(file);
  const char* outcome = name_of_class(make_call(file, call));
  const char* closing = name_of_class(MPI_File_close(&file));
  MPI_Barrier(MPI_COMM_WORLD);
  printf("rank %d: open SUCCESS, %s %s, close %s, data %s\n", rank, call, outcome, closing,
         is_stored(path) ? "stored" : "lost");
}

static void report_refusal(int code) {
  char text[MPI_MAX_ERROR_STRING];
  int length = 0;
  MPI_Error_string(code, text, &length);
  printf("rank %d: open %s: %s\n", rank, name_of_class(code), text);
}

int main(int argc, char** argv) {
  if (argc < 3) return 2;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  memset(data, 'a' + rank, sizeof data);
  MPI_File file;
  MPI_Info hints = parse_hints(argv + 3);
  const int code = MPI_File_open(MPI_COMM_WORLD, argv[1], MPI_MODE_CREATE | MPI_MODE_WRONLY, hints, &file);
  if (code == MPI_SUCCESS) {
    use_file(file, argv[1], argv[2]);
  } else {
    report_refusal(code);
  }
  MPI_Info_free(&hints);
  MPI_Finalize();
  return EXIT_SUCCESS;
}
