// Plain POSIX calls go wrong on these mounts. If they did not, the cases in files.c would show nothing.
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "clients.h"

static int open_on_all(const char* name) {
  const int descriptor = open(name, O_CREAT | O_RDWR, 0644);
  CHECK(descriptor >= 0);
  MPI_Barrier(world);
  return descriptor;
}

static off_t cached_size(int descriptor) {
  struct stat facts;
  CHECK_EQUAL(fstat(descriptor, &facts), 0);
  return facts.st_size;
}

CASE(neighbours_lose_their_writes) {
  const int descriptor = open_on_all("overwritten");
  for (int i = 0; i < pieces_per_rank; ++i)
    CHECK_EQUAL(pwrite(descriptor, own_pieces(), piece_bytes, offset_of_piece(i)), piece_bytes);
  MPI_Barrier(world);
  CHECK_EQUAL(close(descriptor), 0);
  MPI_Barrier(world);
  CHECK(bytes_lost("overwritten") > 0);
  remove_file("overwritten");
}

CASE(sizes_are_stale) {
  const int descriptor = open_on_all("stale");
  CHECK_EQUAL(cached_size(descriptor), 0);
  MPI_Barrier(world);
  if (rank == 0) CHECK_EQUAL(write(descriptor, "grown", 5), 5);
  CHECK_EQUAL(fsync(descriptor), 0);
  MPI_Barrier(world);
  CHECK_EQUAL(cached_size(descriptor), rank == 0 ? 5 : 0);
  close(descriptor);
  remove_file("stale");
}

CASE(a_new_file_is_hidden) {
  look_in_vain("hidden");
  if (rank == 0) CHECK_EQUAL(close(creat("hidden", 0644)), 0);
  MPI_Barrier(world);
  CHECK_EQUAL(access("hidden", F_OK) == 0, rank == 0);
  remove_file("hidden");
}
