// MPI-IO where each rank sees the file through a cache of its own.
#include "clients.h"

#define SUCCEEDS(call) CHECK_CLASS(call, MPI_SUCCESS)

static MPI_File open_file(MPI_Comm comm, const char* name, int mode) {
  MPI_File file = MPI_FILE_NULL;
  SUCCEEDS(MPI_File_open(comm, name, mode, MPI_INFO_NULL, &file));
  return file;
}

static MPI_File create_file(const char* name) {
  return open_file(world, name, MPI_MODE_CREATE | MPI_MODE_EXCL | MPI_MODE_RDWR);
}

static void view_own_pieces(MPI_File file) {
  MPI_Datatype piece = MPI_DATATYPE_NULL, tile = MPI_DATATYPE_NULL;
  MPI_Type_contiguous(piece_bytes, MPI_BYTE, &piece);
  MPI_Type_create_resized(piece, 0, (MPI_Aint)size * piece_bytes, &tile);
  MPI_Type_commit(&tile);
  SUCCEEDS(MPI_File_set_view(file, offset_of_piece(0), MPI_BYTE, tile, "native", MPI_INFO_NULL));
  MPI_Type_free(&tile);
  MPI_Type_free(&piece);
}

static void close_with_nothing_lost(MPI_File file, const char* name) {
  SUCCEEDS(MPI_File_close(&file));
  MPI_Barrier(world);
  CHECK_EQUAL(bytes_lost(name), 0);
  remove_file(name);
}

static void sync_barrier_sync(MPI_File file) {
  SUCCEEDS(MPI_File_sync(file));
  MPI_Barrier(world);
  SUCCEEDS(MPI_File_sync(file));
}

static MPI_Offset size_in_bytes(MPI_File file) {
  MPI_Offset bytes = -1;
  SUCCEEDS(MPI_File_get_size(file, &bytes));
  return bytes;
}

// The file is the pattern of this seed, and no longer.
static void check_contents(MPI_File file, int count, int seed) {
  CHECK_EQUAL(size_in_bytes(file), count * (MPI_Offset)sizeof(int));
  MPI_Status status;
  int* numbers = blanks(count + 1);
  SUCCEEDS(MPI_File_read_at(file, 0, numbers, count + 1, MPI_INT, &status));
  CHECK_EQUAL(ints_in(&status), count);
  CHECK_PATTERN(numbers, count, seed);
}

static void barrier(MPI_File file) {
  (void)file;
  MPI_Barrier(world);
}

// The ranks take turns to rewrite and lengthen what all of them have just read.
static void check_visibility(MPI_File file, void (*separate)(MPI_File)) {
  for (int turn = 1; turn <= 2 * size; ++turn) {
    const int count = 100 * turn;
    if (turn % size == rank)
      SUCCEEDS(MPI_File_write_at(file, 0, pattern(count, turn), count, MPI_INT, MPI_STATUS_IGNORE));
    separate(file);
    check_contents(file, count, turn);
    separate(file);
  }
}

CASE(independent_neighbours_keep_their_writes) {
  MPI_File file = create_file("neighbours");
  for (int i = 0; i < pieces_per_rank; ++i)
    SUCCEEDS(
        MPI_File_write_at(file, offset_of_piece(i), own_pieces(), piece_bytes, MPI_BYTE, MPI_STATUS_IGNORE));
  MPI_Barrier(world);
  close_with_nothing_lost(file, "neighbours");
}

CASE(nonblocking_writes_through_views_keep_their_neighbours) {
  MPI_File file = create_file("views");
  view_own_pieces(file);
  MPI_Request request = MPI_REQUEST_NULL;
  SUCCEEDS(MPI_File_iwrite(file, own_pieces(), bytes_per_rank, MPI_BYTE, &request));
  SUCCEEDS(MPI_Wait(&request, MPI_STATUS_IGNORE));
  MPI_Barrier(world);
  close_with_nothing_lost(file, "views");
}

CASE(collective_writes_interleave) {
  MPI_File file = create_file("interleaved");
  view_own_pieces(file);
  SUCCEEDS(MPI_File_write_at_all(file, 0, own_pieces(), bytes_per_rank, MPI_BYTE, MPI_STATUS_IGNORE));
  char* again = scratch(bytes_per_rank);
  SUCCEEDS(MPI_File_read_at_all(file, 0, again, bytes_per_rank, MPI_BYTE, MPI_STATUS_IGNORE));
  CHECK(memcmp(again, own_pieces(), bytes_per_rank) == 0);
  close_with_nothing_lost(file, "interleaved");
}

CASE(shared_pointers_interleave) {
  MPI_File file = create_file("shared");
  for (int i = 0; i < pieces_per_rank / 2; ++i) {
    SUCCEEDS(MPI_File_write_ordered(file, own_pieces(), piece_bytes, MPI_BYTE, MPI_STATUS_IGNORE));
    for (int writer = 0; writer < size; ++writer) {
      MPI_Barrier(world);
      if (writer == rank)
        SUCCEEDS(MPI_File_write_shared(file, own_pieces(), piece_bytes, MPI_BYTE, MPI_STATUS_IGNORE));
    }
    MPI_Barrier(world);
  }
  close_with_nothing_lost(file, "shared");
}

CASE(sync_shows_data_and_size) {
  MPI_File file = create_file("synced");
  check_visibility(file, sync_barrier_sync);
  SUCCEEDS(MPI_File_set_size(file, 0));
  check_contents(file, 0, 0);
  SUCCEEDS(MPI_File_close(&file));
  remove_file("synced");
}

CASE(sync_shows_data_to_one_who_only_reads) {
  MPI_File file =
      rank == 0 ? open_file(MPI_COMM_SELF, "watched", MPI_MODE_CREATE | MPI_MODE_RDWR) : MPI_FILE_NULL;
  MPI_Barrier(world);
  if (rank != 0) file = open_file(MPI_COMM_SELF, "watched", MPI_MODE_RDONLY);
  for (int turn = 1; turn <= 3; ++turn) {
    const int count = 100 * turn;
    if (rank == 0)
      SUCCEEDS(MPI_File_write_at(file, 0, pattern(count, turn), count, MPI_INT, MPI_STATUS_IGNORE));
    sync_barrier_sync(file);
    check_contents(file, count, turn);
    MPI_Barrier(world);
  }
  SUCCEEDS(MPI_File_close(&file));
  remove_file("watched");
}

// Version 3 has no request for it.
CASE(preallocation_keeps_the_data) {
  enum { bytes = 20000 };
  MPI_File file = open_file(world, "allocated", MPI_MODE_CREATE | MPI_MODE_WRONLY);
  view_own_pieces(file);
  SUCCEEDS(MPI_File_write_all(file, own_pieces(), bytes_per_rank, MPI_BYTE, MPI_STATUS_IGNORE));
  SUCCEEDS(MPI_File_preallocate(file, bytes));
  CHECK_EQUAL(size_in_bytes(file), bytes);
  close_with_nothing_lost(file, "allocated");
}

CASE(atomic_mode_needs_no_sync) {
  MPI_File file = create_file("atomic");
  SUCCEEDS(MPI_File_set_atomicity(file, 1));
  check_visibility(file, barrier);
  SUCCEEDS(MPI_File_close(&file));
  remove_file("atomic");
}

CASE(atomic_writes_are_never_torn) {
  // NFS splits this into several requests.
  enum { count = 150000 };
  MPI_File file = create_file("contended");
  SUCCEEDS(MPI_File_set_atomicity(file, 1));
  int *own = pattern(count, rank), *found = blanks(count);
  for (int round = 0; round < 4; ++round) {
    SUCCEEDS(MPI_File_write_at(file, 0, own, count, MPI_INT, MPI_STATUS_IGNORE));
    SUCCEEDS(MPI_File_read_at(file, 0, found, count, MPI_INT, MPI_STATUS_IGNORE));
    CHECK_PATTERN(found, count, found[0] == own[0] ? rank : left);
  }
  SUCCEEDS(MPI_File_close(&file));
  remove_file("contended");
}

CASE(all_ranks_find_the_file_that_one_creates) {
  look_in_vain("new");
  MPI_File file = open_file(world, "new", MPI_MODE_CREATE | MPI_MODE_RDWR | MPI_MODE_DELETE_ON_CLOSE);
  check_contents(file, 0, 0);
  SUCCEEDS(MPI_File_close(&file));
}

static void hand_over(const char* name) {
  look_in_vain(name);
  if (rank == 0) {
    MPI_File file = open_file(MPI_COMM_SELF, name, MPI_MODE_CREATE | MPI_MODE_WRONLY);
    SUCCEEDS(MPI_File_write(file, pattern(small, 1), small, MPI_INT, MPI_STATUS_IGNORE));
    SUCCEEDS(MPI_File_close(&file));
  }
  MPI_Barrier(world);
}

CASE(a_rank_opens_what_another_has_made) {
  hand_over("gift");
  MPI_File file = open_file(MPI_COMM_SELF, "gift", MPI_MODE_RDONLY);
  check_contents(file, small, 1);
  SUCCEEDS(MPI_File_close(&file));
  remove_file("gift");
}

CASE(a_rank_deletes_what_another_has_made) {
  hand_over("unwanted");
  if (rank == 1) SUCCEEDS(MPI_File_delete("unwanted", MPI_INFO_NULL));
}

typedef int WriteAt(MPI_File, MPI_Offset, const void*, int, MPI_Datatype, MPI_Status*);

// Each rank alone writes more than there is room for.
static void check_overflow(const char* name, WriteAt* write_at, int expected) {
  MPI_File file = create_file(name);
  const MPI_Offset offset = (MPI_Offset)rank * large * (MPI_Offset)sizeof(int);
  CHECK_CLASS(write_at(file, offset, pattern(large, rank), large, MPI_INT, MPI_STATUS_IGNORE), expected);
  CHECK_CLASS(MPI_File_close(&file), expected);
  remove_file(name);
}

// A file that is one host's alone stays in its cache, so the write succeeds and the server refuses it later.
static void check_late_overflow(const char* name, int expected) {
  if (rank == 0) {
    MPI_File file = open_file(MPI_COMM_SELF, name, MPI_MODE_CREATE | MPI_MODE_WRONLY | MPI_MODE_UNIQUE_OPEN);
    SUCCEEDS(MPI_File_write(file, pattern(large, rank), large, MPI_INT, MPI_STATUS_IGNORE));
    CHECK_CLASS(MPI_File_close(&file), expected);
  }
  remove_file(name);
}

static void check_overflows(int expected) {
  check_late_overflow("late.data", expected);
  check_overflow("independent.data", MPI_File_write_at, expected);
  check_overflow("collective.data", MPI_File_write_at_all, expected);
}

CASE_FOR(on_request, a_full_export_is_reported) { check_overflows(MPI_ERR_NO_SPACE); }
CASE_FOR(on_request, a_quota_is_reported) { check_overflows(MPI_ERR_QUOTA); }
