// What a rank may cost, and how far it goes. Those about messages need two ranks.
#include <stdio.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

#include "file_calls.h"

enum { mebibyte = 1 << 20 };

// Addresses that all but the first and last window share, so that gigabytes need little memory.
static char* map_folded(size_t window, int windows) {
  char* memory = mmap(NULL, window * windows, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  FILE* file = tmpfile();
  CHECK(memory != MAP_FAILED && file != NULL && ftruncate(fileno(file), (off_t)window) == 0);
  for (int i = 1; i < windows - 1; ++i) {
    CHECK(mmap(memory + i * window, window, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED, fileno(file),
               0) != MAP_FAILED);
  }
  fclose(file);
  return memory;
}

CASE_FOR(on_request, a_message_over_4_gib) {
  enum { window = mebibyte, windows = 4098, ints = window / sizeof(int) };
  if (rank > 1) return;
  char* memory = map_folded(window, windows);
  int* marked[3] = {(int*)memory, (int*)(memory + window), (int*)(memory + (size_t)window * (windows - 1))};
  for (int i = 0; i < 3; ++i) fill(marked[i], ints, i + 10 * rank);
  const MPI_Count bytes = (MPI_Count)window * windows;
  MPI_Count received = 0;
  MPI_Status status;
#if MPI_VERSION >= 4
  if (rank == 0) MPI_Send_c(memory, bytes, MPI_BYTE, 1, 0, world);
#else
  if (rank == 0) MPI_Send(memory, ints * windows, MPI_INT, 1, 0, world);
#endif
  if (rank == 1) {
    MPI_Recv(memory, ints * windows, MPI_INT, 0, 0, world, &status);
    MPI_Get_elements_x(&status, MPI_BYTE, &received);
    CHECK_EQUAL(received, bytes);
    for (int i = 0; i < 3; ++i) CHECK_PATTERN(marked[i], ints, i);
  }
  munmap(memory, bytes);
}

static long peak_mebibytes(void) {
  struct rusage usage;
  getrusage(RUSAGE_SELF, &usage);
  return usage.ru_maxrss / 1024;
}

CASE_FOR(on_request, strided_data_is_never_copied_whole) {
  enum { block = 256, stride = 257, blocks = 96 * mebibyte / block / sizeof(int) };
  if (rank > 1) return;
  MPI_Datatype type;
  MPI_Type_vector(blocks, block, stride, MPI_INT, &type);
  MPI_Type_commit(&type);
  int* data = blanks(blocks * stride);
  for (int i = 0; rank == 0 && i < blocks; ++i) data[i * stride] = i;
  const long before = peak_mebibytes();
  if (rank == 0) MPI_Send(data, 1, type, 1, 0, world);
  if (rank == 1) MPI_Recv(data, 1, type, 0, 0, world, MPI_STATUS_IGNORE);
  CHECK(peak_mebibytes() - before < 48);
  for (int i = 0; i < blocks; ++i) CHECK_EQUAL(data[i * stride], i);
  MPI_Type_free(&type);
}

CASE_FOR(on_request, a_waiting_rank_leaves_its_core) {
  enum { seconds = 2 };
  MPI_Barrier(world);
  const clock_t before = clock();
  if (rank == 0) sleep(seconds);
  MPI_Barrier(world);
  CHECK(clock() - before < seconds * CLOCKS_PER_SEC / 20);
}

static long shared_kibibytes(void) {
  FILE* maps = fopen("/proc/self/maps", "r");
  char line[512], modes[5];
  unsigned long begin, end, total = 0;
  while (fgets(line, sizeof line, maps) != NULL) {
    if (sscanf(line, "%lx-%lx %4s", &begin, &end, modes) == 3 && modes[3] == 's') total += end - begin;
  }
  fclose(maps);
  return (long)(total / 1024);
}

CASE_FOR(on_request, ten_thousand_communicators) {
  enum { count = 10000, at_once = 500 };
  MPI_Comm* comms = scratch(count * sizeof(MPI_Comm));
  // The rings between ranks are made on first use, and do not count.
  for (int peer = 0; peer < size; ++peer)
    MPI_Sendrecv_replace(blanks(1), 1, MPI_INT, peer, 0, peer, 0, world, MPI_STATUS_IGNORE);
  const long shared_before = shared_kibibytes();
  for (int first = 0; first < count; first += at_once) {
    MPI_Request requests[at_once];
    for (int i = 0; i < at_once; ++i) MPI_Comm_idup(world, &comms[first + i], &requests[i]);
    MPI_Waitall(at_once, requests, MPI_STATUSES_IGNORE);
  }
  CHECK(shared_kibibytes() - shared_before < count / 10);
  for (int i = 0; i < count; i += 97) {
    int sum = i;
    MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_INT, MPI_SUM, comms[i]);
    CHECK_EQUAL(sum, i * size);
  }
  for (int i = 0; i < count; ++i) MPI_Comm_free(&comms[i]);
}

// Enough calls of each size to earn shared memory.
static void use_for_a_while(MPI_Comm comm) {
  static int sums[40000];
  for (int call = 0; call < 140; ++call) {
    const int count = call % 8 == 7 ? LENGTH(sums) : 1;
    sums[0] = sums[count - 1] = call;
    MPI_Allreduce(MPI_IN_PLACE, sums, count, MPI_INT, MPI_SUM, comm);
    CHECK(sums[0] == call * size_of(comm) && sums[count - 1] == sums[0]);
  }
}

CASE_FOR(on_request, busy_communicators_share_bounded_memory) {
  MPI_Comm comms[40];
  use_for_a_while(world);
  const long shared_before = shared_kibibytes();
  for (int i = 0; i < LENGTH(comms); ++i) {
    MPI_Comm_split(world, i % 2 == 0 && rank == i / 2 % size, (rank + i) % size, &comms[i]);
    use_for_a_while(comms[i]);
    CHECK(shared_kibibytes() - shared_before < 104 << 10);
  }
  CHECK(shared_kibibytes() > shared_before);
  for (int i = 0; i < LENGTH(comms); ++i) MPI_Comm_free(&comms[(i + rank) % LENGTH(comms)]);
}

// The file is sparse, and takes a few pages.
CASE_FOR(on_request, a_view_of_a_billion_blocks) {
  enum { blocks = 1000000000 };
  const char* path = make_path();
  const long before = peak_mebibytes();
  MPI_Datatype column;
  MPI_Type_create_subarray(2, (int[]){blocks, size + 1}, (int[]){blocks, 1}, (int[]){0, rank}, MPI_ORDER_C,
                           MPI_INT, &column);
  MPI_File file = open_file(path, MPI_MODE_CREATE | MPI_MODE_RDWR, hints_for(two_aggregators, mebibyte));
  MPI_File_set_view(file, 0, MPI_INT, committed(column), "native", MPI_INFO_NULL);
  for (int number = 0; number < calls_for_any_view; ++number) {
    int* in = blanks(medium);
    write_items(file, file_call(number), blocks - medium, int_items(pattern(medium, rank + number), medium));
    CHECK_EQUAL(read_items(file, file_call(number), blocks - medium, int_items(in, medium)), medium);
    CHECK_PATTERN(in, medium, rank + number);
  }
  MPI_File_seek(file, 0, MPI_SEEK_END);
  CHECK_EQUAL(position_in(file), blocks);
  CHECK(peak_mebibytes() - before < 32);
  MPI_Type_free(&column);
  close_and_remove(&file, path);
}

CASE_FOR(on_request, collective_calls_need_only_their_buffer) {
  enum { buffer_mebibytes = 4, ints = 10 * buffer_mebibytes * mebibyte / sizeof(int) };
  const char* path = make_path();
  int* data = pattern(ints, rank);
  MPI_Info hints = hints_for(one_aggregator, 0);
  set_number_hint(hints, "cb_buffer_size", buffer_mebibytes * mebibyte);
  MPI_File file = open_file(path, MPI_MODE_CREATE | MPI_MODE_RDWR, hints);
  view_interleaved(file, 16);
  const long before = peak_mebibytes();
  MPI_File_write_at_all(file, 0, data, ints, MPI_INT, MPI_STATUS_IGNORE);
  memset(data, 0, ints * sizeof(int));
  MPI_File_read_at_all(file, 0, data, ints, MPI_INT, MPI_STATUS_IGNORE);
  CHECK(peak_mebibytes() - before < 5L * buffer_mebibytes);
  CHECK_PATTERN(data, ints, rank);
  close_and_remove(&file, path);
}

static MPI_Count bytes_in(const MPI_Status* status) {
  MPI_Count bytes = 0;
  MPI_Get_elements_x(status, MPI_BYTE, &bytes);
  return bytes;
}

// Linux moves less than 2 GiB in one call. The file that is read is sparse, but for its two ends.
CASE_FOR(on_request, file_transfers_over_2_gib) {
  enum { window = mebibyte, windows = 2050, ints = window / sizeof(int) };
  const MPI_Count bytes = (MPI_Count)window * windows;
  const char* path = make_path_with_ints(pattern(ints, 1), ints);
  char* memory = map_folded(window, windows);
  MPI_Status status;
  MPI_File file = open_for_update(path);
  MPI_File_write_at(file, bytes - window, pattern(ints, 2), ints, MPI_INT, MPI_STATUS_IGNORE);
  MPI_File_read(file, memory, ints * windows, MPI_INT, &status);
  CHECK(bytes_in(&status) == bytes && position_in(file) == bytes);
  CHECK_PATTERN((int*)memory, ints, 1);
  CHECK_PATTERN((int*)(memory + bytes - window), ints, 2);
  close_and_remove(&file, path);

  file = open_file("/dev/null", MPI_MODE_WRONLY, MPI_INFO_NULL);
#if MPI_VERSION >= 4
  MPI_File_write_all_c(file, memory, bytes, MPI_BYTE, &status);
#else
  MPI_File_write_all(file, memory, ints * windows, MPI_INT, &status);
#endif
  CHECK(bytes_in(&status) == bytes && position_in(file) == bytes);
  close_file(&file);
  munmap(memory, bytes);
}
