// Chooses the MPI function for a FileCall.
#include "file_calls.h"

FileCall file_call(int number) { return (FileCall){number / manners, number % manners, false}; }

Items int_items(int* numbers, int count) { return (Items){numbers, count, MPI_INT}; }

typedef struct {
  MPI_File file;
  FileCall call;
  Direction direction;
  MPI_Offset offset;
  Items items;
} FileAccess;

#if MPI_VERSION >= 4
#define IN_WIDTH(function, ...) (access->call.is_large ? function##_c(__VA_ARGS__) : function(__VA_ARGS__))
#else
#define IN_WIDTH(function, ...) function(__VA_ARGS__)
#endif

// READ_OR_WRITE(i, _all, ...) calls MPI_File_iread_all or MPI_File_iwrite_all.
#define READ_OR_WRITE(prefix, suffix, ...)                                               \
  (access->direction == reading ? IN_WIDTH(MPI_File_##prefix##read##suffix, __VA_ARGS__) \
                                : IN_WIDTH(MPI_File_##prefix##write##suffix, __VA_ARGS__))
#define END_HALF(suffix)                                                                             \
  (access->direction == reading ? MPI_File_read##suffix(access->file, access->items.address, status) \
                                : MPI_File_write##suffix(access->file, access->items.address, status))
#define AT_POINTER access->file, access->items.address, access->items.count, access->items.type
#define AT_OFFSET access->file, access->offset, access->items.address, access->items.count, access->items.type

static int access_at_offset(const FileAccess* access, MPI_Request* request, MPI_Status* status) {
  const Manner manner = access->call.manner;
  if (manner == alone) return READ_OR_WRITE(, _at, AT_OFFSET, status);
  if (manner == alone_by_request) return READ_OR_WRITE(i, _at, AT_OFFSET, request);
  if (manner == together) return READ_OR_WRITE(, _at_all, AT_OFFSET, status);
  if (manner == together_by_request) return READ_OR_WRITE(i, _at_all, AT_OFFSET, request);
  const int code = READ_OR_WRITE(, _at_all_begin, AT_OFFSET);
  return code != MPI_SUCCESS ? code : END_HALF(_at_all_end);
}

static int access_at_own_pointer(const FileAccess* access, MPI_Request* request, MPI_Status* status) {
  const Manner manner = access->call.manner;
  CHECK_DONE(MPI_File_seek(access->file, access->offset, MPI_SEEK_SET));
  if (manner == alone) return READ_OR_WRITE(, , AT_POINTER, status);
  if (manner == alone_by_request) return READ_OR_WRITE(i, , AT_POINTER, request);
  if (manner == together) return READ_OR_WRITE(, _all, AT_POINTER, status);
  if (manner == together_by_request) return READ_OR_WRITE(i, _all, AT_POINTER, request);
  const int code = READ_OR_WRITE(, _all_begin, AT_POINTER);
  return code != MPI_SUCCESS ? code : END_HALF(_all_end);
}

static int access_in_turns(const FileAccess* access, MPI_Request* request, MPI_Status* status) {
  int code = MPI_SUCCESS;
  for (int turn = 0; turn < size; ++turn) {
    if (turn == rank && access->call.manner == alone) code = READ_OR_WRITE(, _shared, AT_POINTER, status);
    if (turn == rank && access->call.manner != alone) code = READ_OR_WRITE(i, _shared, AT_POINTER, request);
    if (*request != MPI_REQUEST_NULL) code = MPI_Wait(request, status);
    MPI_Barrier(world);
  }
  return code;
}

static int access_at_shared_pointer(const FileAccess* access, MPI_Request* request, MPI_Status* status) {
  const Manner manner = access->call.manner;
  MPI_Offset first = access->offset;
  MPI_Bcast(&first, 1, MPI_OFFSET, 0, world);
  CHECK_DONE(MPI_File_seek_shared(access->file, first, MPI_SEEK_SET));
  if (manner == alone || manner == alone_by_request) return access_in_turns(access, request, status);
  if (manner == together) return READ_OR_WRITE(, _ordered, AT_POINTER, status);
  const int code = READ_OR_WRITE(, _ordered_begin, AT_POINTER);
  return code != MPI_SUCCESS ? code : END_HALF(_ordered_end);
}

int try_transfer(MPI_File file, FileCall call, Direction direction, MPI_Offset offset, Items items,
                 MPI_Status* status) {
  const FileAccess access = {file, call, direction, offset, items};
  MPI_Request request = MPI_REQUEST_NULL;
  const int code = call.positioning == at_offset        ? access_at_offset(&access, &request, status)
                   : call.positioning == at_own_pointer ? access_at_own_pointer(&access, &request, status)
                                                        : access_at_shared_pointer(&access, &request, status);
  return code == MPI_SUCCESS && request != MPI_REQUEST_NULL ? MPI_Wait(&request, status) : code;
}

static int items_moved(MPI_File file, FileCall call, Direction direction, MPI_Offset offset, Items items) {
  MPI_Status status;
  int count = -1;
  memset(&status, 0x55, sizeof status);
  CHECK_DONE(try_transfer(file, call, direction, offset, items, &status));
  MPI_Get_count(&status, items.type, &count);
  return count;
}

int read_items(MPI_File file, FileCall call, MPI_Offset offset, Items items) {
  return items_moved(file, call, reading, offset, items);
}

void write_items(MPI_File file, FileCall call, MPI_Offset offset, Items items) {
  CHECK_EQUAL(items_moved(file, call, writing, offset, items), items.count);
}
