#include "clients.h"

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static char letter_of(int owner) { return (char)('a' + owner); }

char* own_pieces(void) { return memset(scratch(bytes_per_rank), letter_of(rank), bytes_per_rank); }

int offset_of_piece(int index) { return (index * size + rank) * piece_bytes; }

int bytes_lost(const char* name) {
  char path[PATH_MAX];
  snprintf(path, sizeof path, "%s/%s", getenv("SERVER_FOLDER"), name);
  const int descriptor = open(path, O_RDONLY);
  CHECK(descriptor >= 0);
  int lost = size * bytes_per_rank;
  char* stored = scratch(lost);
  const ssize_t length = read(descriptor, stored, lost);
  close(descriptor);
  for (int i = 0; i < length; ++i) lost -= stored[i] == letter_of(i / piece_bytes % size);
  return lost;
}

void look_in_vain(const char* name) {
  // The first look may find that the folder has changed, and so settle nothing.
  for (int look = 0; look < 2; ++look) CHECK(access(name, F_OK) != 0);
  // Version 3 cannot tell two changes of a folder apart within one tick of the server's clock.
  usleep(20000);
  MPI_Barrier(world);
}

void remove_file(const char* name) {
  MPI_Barrier(world);
  if (rank == 0) CHECK_EQUAL(unlink(name), 0);
}
