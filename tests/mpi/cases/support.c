// Buffers and shorthands for the cases.
#include <pthread.h>
#include <stdlib.h>

#include "cases.h"

const int message_counts[5] = {0, small, medium, 20000, large};

typedef struct Block {
  struct Block* previous;
  max_align_t bytes[];
} Block;

static Block* latest_block;
static pthread_mutex_t block_mutex = PTHREAD_MUTEX_INITIALIZER;

void* scratch(size_t bytes) {
  Block* block = malloc(sizeof(Block) + bytes);
  if (block == NULL) abort();
  pthread_mutex_lock(&block_mutex);
  block->previous = latest_block;
  latest_block = block;
  pthread_mutex_unlock(&block_mutex);
  return block->bytes;
}

void free_scratch(void) {
  while (latest_block != NULL) {
    Block* previous = latest_block->previous;
    free(latest_block);
    latest_block = previous;
  }
}

int* blanks(int count) { return memset(scratch(count * sizeof(int)), 0xff, count * sizeof(int)); }

bool is_blank(const int* numbers, int count) {
  for (int i = 0; i < count; ++i)
    if (numbers[i] != -1) return false;
  return true;
}

int pattern_at(int index, int seed) { return (index * 7 + seed * 1009) & 0xffffff; }

void fill(int* numbers, int count, int seed) {
  for (int i = 0; i < count; ++i) numbers[i] = pattern_at(i, seed);
}

int* pattern(int count, int seed) {
  int* numbers = scratch(count * sizeof(int));
  fill(numbers, count, seed);
  return numbers;
}

int length_of_pattern(const int* numbers, int count, int seed) {
  int length = 0;
  while (length < count && numbers[length] == pattern_at(length, seed)) ++length;
  return length;
}

int class_of(int code) {
  int error_class = -1;
  MPI_Error_class(code, &error_class);
  return error_class;
}

int ints_in(const MPI_Status* status) {
  int count = -1;
  MPI_Get_count(status, MPI_INT, &count);
  return count;
}

int rank_in(MPI_Comm comm) {
  int result = -1;
  MPI_Comm_rank(comm, &result);
  return result;
}

int size_of(MPI_Comm comm) {
  int result = -1;
  MPI_Comm_size(comm, &result);
  return result;
}

static int lower_group_size(void) { return (size + 2) / 3; }

bool is_in_lower_group(int world_rank) { return world_rank < lower_group_size(); }

MPI_Comm make_intercommunicator(void) {
  MPI_Comm local, inter;
  MPI_Comm_split(world, is_in_lower_group(rank), rank, &local);
  MPI_Intercomm_create(local, 0, world, is_in_lower_group(rank) ? lower_group_size() : 0, 99, &inter);
  MPI_Comm_free(&local);
  return inter;
}
