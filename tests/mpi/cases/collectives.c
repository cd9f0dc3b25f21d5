// The collectives that move data. A block holds the pattern of the rank that it comes from or belongs to.
#include <unistd.h>

#include "scenes.h"

static Ragged even_blocks(const Scene* scene) {
  Ragged blocks = {blanks(scene->peers), blanks(scene->peers), scene->peers * scene->count};
  for (int i = 0; i < scene->peers; ++i) {
    blocks.counts[i] = scene->count;
    blocks.starts[i] = i * scene->count;
  }
  return blocks;
}

// Block i gets the seed peer_ids[i] * factor + offset.
static int* filled_blocks(const Scene* scene, Ragged blocks, int factor, int offset) {
  int* all = blanks(blocks.total);
  for (int i = 0; i < scene->peers; ++i)
    fill(all + blocks.starts[i], blocks.counts[i], scene->peer_ids[i] * factor + offset);
  return all;
}

static bool holds_blocks(const int* all, const Scene* scene, Ragged blocks, int factor, int offset) {
  return memcmp(all, filled_blocks(scene, blocks, factor, offset), blocks.total * sizeof(int)) == 0;
}

// The receive buffer of a gather, and through `own` what to give as its send buffer.
static int* prepare_gather(const Scene* scene, Ragged blocks, int count, bool in_place, const void** own) {
  int* all = blanks(blocks.total);
  *own = in_place ? MPI_IN_PLACE : pattern(count, rank);
  if (in_place) fill(all + blocks.starts[scene->own_rank], count, rank);
  return all;
}

static void play_bcast(const Scene* scene) {
  int* data = pattern(scene->count, rank);
  IN_FORM(scene, MPI_Bcast, MPI_Ibcast, data, scene->count, MPI_INT, scene->root);
  CHECK_PATTERN(data, scene->count, scene->is_served ? scene->root_id : rank);
}

static void play_gather(const Scene* scene) {
  const Ragged blocks = even_blocks(scene);
  const void* own;
  int* all = prepare_gather(scene, blocks, scene->count, scene->in_place && scene->is_root, &own);
  IN_FORM(scene, MPI_Gather, MPI_Igather, own, scene->count, MPI_INT, all, scene->count, MPI_INT,
          scene->root);
  if (scene->is_root) CHECK(holds_blocks(all, scene, blocks, 1, 0));
}

static void play_gatherv(const Scene* scene) {
  const Ragged blocks = ragged_blocks(scene, 0);
  const int count = ragged_count(scene, rank, 0);
  const void* own;
  int* all = prepare_gather(scene, blocks, count, scene->in_place && scene->is_root, &own);
  IN_FORM(scene, MPI_Gatherv, MPI_Igatherv, own, count, MPI_INT, all, blocks.counts, blocks.starts, MPI_INT,
          scene->root);
  if (scene->is_root) CHECK(holds_blocks(all, scene, blocks, 1, 0));
}

static void play_allgather(const Scene* scene) {
  const Ragged blocks = even_blocks(scene);
  const void* own;
  int* all = prepare_gather(scene, blocks, scene->count, scene->in_place, &own);
  IN_FORM(scene, MPI_Allgather, MPI_Iallgather, own, scene->count, MPI_INT, all, scene->count, MPI_INT);
  CHECK(holds_blocks(all, scene, blocks, 1, 0));
}

static void play_allgatherv(const Scene* scene) {
  const Ragged blocks = ragged_blocks(scene, 0);
  const int count = ragged_count(scene, rank, 0);
  const void* own;
  int* all = prepare_gather(scene, blocks, count, scene->in_place, &own);
  IN_FORM(scene, MPI_Allgatherv, MPI_Iallgatherv, own, count, MPI_INT, all, blocks.counts, blocks.starts,
          MPI_INT);
  CHECK(holds_blocks(all, scene, blocks, 1, 0));
}

static void play_scatter(const Scene* scene) {
  const int* all = scene->is_root ? filled_blocks(scene, even_blocks(scene), 1, 0) : NULL;
  int* own = scene->in_place && scene->is_root ? MPI_IN_PLACE : blanks(scene->count);
  IN_FORM(scene, MPI_Scatter, MPI_Iscatter, all, scene->count, MPI_INT, own, scene->count, MPI_INT,
          scene->root);
  if (scene->is_served && own != MPI_IN_PLACE) CHECK_PATTERN(own, scene->count, rank);
}

static void play_scatterv(const Scene* scene) {
  const Ragged blocks = ragged_blocks(scene, 0);
  const int count = ragged_count(scene, rank, 0);
  const int* all = scene->is_root ? filled_blocks(scene, blocks, 1, 0) : NULL;
  int* own = scene->in_place && scene->is_root ? MPI_IN_PLACE : blanks(count);
  IN_FORM(scene, MPI_Scatterv, MPI_Iscatterv, all, blocks.counts, blocks.starts, MPI_INT, own, count, MPI_INT,
          scene->root);
  if (scene->is_served && own != MPI_IN_PLACE) CHECK_PATTERN(own, count, rank);
}

// The block from rank a to rank b has the seed a * size + b.
static int* prepare_alltoall(const Scene* scene, Ragged blocks, const void** out) {
  int* outgoing = filled_blocks(scene, blocks, 1, rank * size);
  *out = scene->in_place ? MPI_IN_PLACE : outgoing;
  return scene->in_place ? outgoing : blanks(blocks.total);
}

static void play_alltoall(const Scene* scene) {
  const Ragged blocks = even_blocks(scene);
  const void* out;
  int* in = prepare_alltoall(scene, blocks, &out);
  IN_FORM(scene, MPI_Alltoall, MPI_Ialltoall, out, scene->count, MPI_INT, in, scene->count, MPI_INT);
  CHECK(holds_blocks(in, scene, blocks, size, rank));
}

static void play_alltoallv(const Scene* scene) {
  const Ragged blocks = ragged_blocks(scene, rank);
  const void* out;
  int* in = prepare_alltoall(scene, blocks, &out);
  IN_FORM(scene, MPI_Alltoallv, MPI_Ialltoallv, out, blocks.counts, blocks.starts, MPI_INT, in, blocks.counts,
          blocks.starts, MPI_INT);
  CHECK(holds_blocks(in, scene, blocks, size, rank));
}

static void play_alltoallw(const Scene* scene) {
  const Ragged blocks = ragged_blocks(scene, rank);
  int* offsets = blanks(scene->peers);
  MPI_Datatype* types = scratch(scene->peers * sizeof(MPI_Datatype));
  for (int i = 0; i < scene->peers; ++i) {
    offsets[i] = blocks.starts[i] * (int)sizeof(int);
    types[i] = MPI_INT;
  }
  const void* out;
  int* in = prepare_alltoall(scene, blocks, &out);
  IN_FORM(scene, MPI_Alltoallw, MPI_Ialltoallw, out, blocks.counts, offsets, types, in, blocks.counts,
          offsets, types);
  CHECK(holds_blocks(in, scene, blocks, size, rank));
}

CASE(bcast) { in_every_scene(play_bcast); }
CASE(gather) { in_every_scene(play_gather); }
CASE(gatherv) { in_every_scene(play_gatherv); }
CASE(allgather) { in_every_scene(play_allgather); }
CASE(allgatherv) { in_every_scene(play_allgatherv); }
CASE(scatter) { in_every_scene(play_scatter); }
CASE(scatterv) { in_every_scene(play_scatterv); }
CASE(alltoall) { in_every_scene(play_alltoall); }
CASE(alltoallv) { in_every_scene(play_alltoallv); }
CASE(alltoallw) { in_every_scene(play_alltoallw); }

// The standard forbids it, so other libraries may refuse.
CASE(one_buffer_for_both_sides_of_an_alltoall) {
  for (int count = 1; is_plait && count < 200000; count *= 50) {
    int *counts = blanks(size), *starts = blanks(size), *both = blanks(size * count);
    for (int is_listed = 0; is_listed < 2; ++is_listed) {
      for (int peer = 0; peer < size; ++peer) {
        counts[peer] = count;
        starts[peer] = peer * count;
        for (int i = 0; i < count; ++i) both[starts[peer] + i] = pattern_at(i, rank * size + peer);
      }
      if (is_listed) MPI_Alltoallv(both, counts, starts, MPI_INT, both, counts, starts, MPI_INT, world);
      if (!is_listed) MPI_Alltoall(both, count, MPI_INT, both, count, MPI_INT, world);
      for (int peer = 0; peer < size; ++peer) CHECK_PATTERN(both + starts[peer], count, peer * size + rank);
    }
  }
}

CASE(a_barrier_waits_for_the_last_rank) {
  MPI_Request barrier;
  int done = 0;
  for (int other = 1; rank == 0 && other < size; ++other)
    MPI_Recv(NULL, 0, MPI_INT, other, 0, world, MPI_STATUS_IGNORE);
  MPI_Ibarrier(world, &barrier);
  if (rank != 0) {
    MPI_Test(&barrier, &done, MPI_STATUS_IGNORE);
    CHECK(!done);
    MPI_Send(NULL, 0, MPI_INT, 0, 0, world);
  }
  while (!done) MPI_Test(&barrier, &done, MPI_STATUS_IGNORE);
}

CASE(ranks_describe_the_same_data_differently) {
  for (int count = 4; count < 100000; count *= 20) {
    const int stride = 1 + rank % 3;
    MPI_Datatype strided, block;
    MPI_Type_vector(count, 1, stride, MPI_INT, &strided);
    MPI_Type_create_resized(strided, 0, count * stride * (MPI_Aint)sizeof(int), &block);
    MPI_Type_commit(&block);
    int* all = blanks(size * count * stride);
    MPI_Allgather(pattern(count, rank), count, MPI_INT, all, 1, block, world);
    for (int i = 0; i < size * count; ++i) CHECK_EQUAL(all[i * stride], pattern_at(i % count, i / count));
    if (rank == 0) fill(all, count, size);
    MPI_Bcast(all, 1, block, 0, world);
    for (int i = 0; i < count; ++i) CHECK_EQUAL(all[i * stride], pattern_at(i, size));
    MPI_Type_free(&strided);
    MPI_Type_free(&block);
  }
}

CASE(many_collectives_are_in_flight_beside_wildcard_receives) {
  enum { flights = 24 };
  int *data[flights], stray = -1;
  MPI_Request requests[flights], wildcard;
  MPI_Irecv(&stray, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, world, &wildcard);
  for (int i = 0; i < flights; ++i) {
    data[i] = pattern(message_counts[i % 4], rank + i);
    MPI_Ibcast(data[i], message_counts[i % 4], MPI_INT, i % size, world, &requests[i]);
  }
  MPI_Barrier(world);
  for (int i = flights - 1; i >= 0; --i) {
    MPI_Wait(&requests[i], MPI_STATUS_IGNORE);
    CHECK_PATTERN(data[i], message_counts[i % 4], i % size + i);
  }
  MPI_Send(&rank, 1, MPI_INT, right, 0, world);
  MPI_Wait(&wildcard, MPI_STATUS_IGNORE);
  CHECK_EQUAL(stray, left);
}

CASE_FOR(on_request, the_rank_that_always_comes_last_still_answers) {
  int number = 0, all_done = 0, rounds = 0;
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Barrier(world);
  if (rank == 0) MPI_Irecv(&number, 1, MPI_INT, 1, 0, world, &request);
  if (rank == 1) usleep(2000);
  if (rank == 1) MPI_Issend(&number, 1, MPI_INT, 0, 0, world, &request);
  for (; !all_done; ++rounds) {
    int done = 1;
    if (rank == 0) usleep(5000);
    if (rank == 1) MPI_Test(&request, &done, MPI_STATUS_IGNORE);
    MPI_Allreduce(&done, &all_done, 1, MPI_INT, MPI_LAND, world);
  }
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  CHECK(rounds < 30);
}

CASE_FOR(on_request, the_others_expect_a_much_longer_bcast) {
  MPI_Comm_set_errhandler(world, MPI_ERRORS_ARE_FATAL);
  MPI_Bcast(blanks(100000), rank == 0 ? 100 : 100000, MPI_INT, 0, world);
}

#if MPI_VERSION >= 4
CASE(persistent_collectives_start_in_any_order) {
  int number = 0, sum = 0, news = 0;
  MPI_Request both[2];
  MPI_Allreduce_init(&number, &sum, 1, MPI_INT, MPI_SUM, world, MPI_INFO_NULL, &both[0]);
  MPI_Bcast_init(&news, 1, MPI_INT, size - 1, world, MPI_INFO_NULL, &both[1]);
  for (int round = 0; round < 4; ++round) {
    number = round;
    news = rank + round;
    for (int i = 0; i < 2; ++i) MPI_Start(&both[(i + rank + round) % 2]);
    MPI_Waitall(2, both, MPI_STATUSES_IGNORE);
    CHECK_EQUAL(sum, round * size);
    CHECK_EQUAL(news, size - 1 + round);
  }
  for (int i = 0; i < 2; ++i) MPI_Request_free(&both[i]);
}

CASE(large_count_forms_take_wide_arrays) {
  MPI_Count* counts = scratch(size * sizeof(MPI_Count));
  MPI_Aint* starts = scratch(size * sizeof(MPI_Aint));
  for (int i = 0; i < size; ++i) {
    counts[i] = small;
    starts[i] = (size - 1 - i) * small;
  }
  int *all = blanks(size * small), *swapped = blanks(size * small), own[small];
  MPI_Allgatherv_c(pattern(small, rank), small, MPI_INT, all, counts, starts, MPI_INT, world);
  MPI_Alltoallv_c(all, counts, starts, MPI_INT, swapped, counts, starts, MPI_INT, world);
  for (int i = 0; i < size; ++i) CHECK_PATTERN(swapped + starts[i], small, rank);
  MPI_Reduce_scatter_c(all, own, counts, MPI_INT, MPI_MAX, world);
  CHECK_PATTERN(own, small, size - 1 - rank);
}
#endif
