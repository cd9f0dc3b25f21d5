// Data goes where the view and the memory type say, and nowhere else, by every call and with every tuning.
#include "file_calls.h"

// A rank's part of a file of ints. The view starts at int number `first`, and the access `skipped` etypes
// later.
typedef struct {
  int first;
  MPI_Datatype etype, filetype;
  int skipped, ints;
} Share;

typedef enum { packed_ints, spaced_ints, reversed_ints, absolute_ints, arrangements } Arrangement;

// A rank's ints in memory. Int number i of the access is at all[places[i]].
typedef struct {
  int *all, length, *places;
  Items items;
} Holder;

static int ints_of_type(MPI_Datatype type) {
  int bytes = 0;
  MPI_Type_size(type, &bytes);
  return bytes / (int)sizeof(int);
}

// Packing a file in which each int holds its own number shows which ints a view selects.
static const int* places_in_file(const Share* share) {
  if (share->ints == 0) return NULL;
  const int skipped = share->skipped * ints_of_type(share->etype), per_tile = ints_of_type(share->filetype);
  const int tiles = (skipped + share->ints + per_tile - 1) / per_tile;
  MPI_Aint lower_bound, extent;
  MPI_Type_get_extent(share->filetype, &lower_bound, &extent);
  const int length = (int)((lower_bound + tiles * extent) / (MPI_Aint)sizeof(int));
  int *numbers = blanks(length), *places = blanks(tiles * per_tile), position = 0;
  for (int i = 0; i < length; ++i) numbers[i] = share->first + i;
  MPI_Pack(numbers, tiles, share->filetype, places, tiles * per_tile * (int)sizeof(int), &position, world);
  return places + skipped;
}

static Holder make_holder(Arrangement arrangement, int ints) {
  const int step = arrangement == packed_ints || arrangement == reversed_ints ? 1 : 2;
  Holder holder = {.length = step * ints + 1, .places = blanks(ints)};
  holder.all = blanks(holder.length);
  for (int i = 0; i < ints; ++i) holder.places[i] = arrangement == reversed_ints ? ints - 1 - i : step * i;
  holder.items = int_items(holder.all, ints);
  if (arrangement == spaced_ints) holder.items.type = make_comb(1, step);
  if (arrangement == reversed_ints || arrangement == absolute_ints) {
    MPI_Aint base = 0, *displacements = scratch(ints * sizeof(MPI_Aint));
    if (arrangement == absolute_ints) MPI_Get_address(holder.all, &base);
    for (int i = 0; i < ints; ++i) displacements[i] = base + holder.places[i] * (MPI_Aint)sizeof(int);
    MPI_Datatype type;
    MPI_Type_create_hindexed_block(ints, 1, displacements, MPI_INT, &type);
    holder.items = (Items){arrangement == absolute_ints ? MPI_BOTTOM : holder.all, 1, committed(type)};
  }
  return holder;
}

// What the file holds outside every share. The ranks write numbers that are never negative.
static int background_at(int place) { return -2 - place; }

typedef struct {
  Share share;
  const int* places;
  Holder holder;
  const char* path;
  int length;
  int* expected;  // the whole file
} Trial;

static Trial prepare_trial(Share share, Arrangement arrangement) {
  Trial trial = {share, places_in_file(&share), make_holder(arrangement, share.ints), NULL, 0, NULL};
  for (int i = 0; i < share.ints; ++i)
    if (trial.places[i] > trial.length) trial.length = trial.places[i];
  MPI_Allreduce(MPI_IN_PLACE, &trial.length, 1, MPI_INT, MPI_MAX, world);
  trial.length += small;
  trial.expected = blanks(trial.length);
  for (int i = 0; i < trial.length; ++i) trial.expected[i] = background_at(i);
  trial.path = make_path_with_ints(trial.expected, trial.length);
  for (int i = 0; i < share.ints; ++i) trial.expected[trial.places[i]] = pattern_at(i, rank);
  MPI_Allreduce(MPI_IN_PLACE, trial.expected, trial.length, MPI_INT, MPI_MAX, world);
  return trial;
}

static MPI_File open_trial(const Trial* trial, int mode, Tuning tuning) {
  const Share* share = &trial->share;
  MPI_File file = open_file(trial->path, mode, hints_for(tuning, trial->length * (int)sizeof(int)));
  MPI_File_set_view(file, share->first * (MPI_Offset)sizeof(int), share->etype, share->filetype, "native",
                    MPI_INFO_NULL);
  return file;
}

// Each write raises the numbers by one, so that it cannot pass by the work of the one before.
static void write_trial(Trial* trial, MPI_File file, FileCall call) {
  const Holder* holder = &trial->holder;
  for (int i = 0; i < trial->length; ++i) trial->expected[i] += trial->expected[i] >= 0;
  for (int i = 0; i < trial->share.ints; ++i)
    holder->all[holder->places[i]] = trial->expected[trial->places[i]];
  write_items(file, call, trial->share.skipped, holder->items);
  MPI_File_sync(file);
  MPI_Barrier(world);
  if (rank == 0) {
    const int* stored = stored_ints(trial->path, trial->length);
    int intact = 0;
    while (intact < trial->length && stored[intact] == trial->expected[intact]) ++intact;
    CHECK_EQUAL(intact, trial->length);
  }
  MPI_Barrier(world);
}

static void read_trial(const Trial* trial, MPI_File file, FileCall call) {
  const Holder* holder = &trial->holder;
  memset(holder->all, 0xff, holder->length * sizeof(int));
  CHECK_EQUAL(read_items(file, call, trial->share.skipped, holder->items), holder->items.count);
  for (int i = 0; i < trial->share.ints; ++i) {
    CHECK_EQUAL(holder->all[holder->places[i]], trial->expected[trial->places[i]]);
    holder->all[holder->places[i]] = -1;
  }
  CHECK(is_blank(holder->all, holder->length));
}

// Offsets and pointers, and the two widths of counts, take turns.
static FileCall call_in_turn(Tuning tuning, Manner manner) {
  return (FileCall){(tuning + manner) % 2 == 0 ? at_offset : at_own_pointer, manner, tuning >= all_aggregate};
}

static void try_with_manners(Share share, Arrangement arrangement, Manner first, Manner last) {
  Trial trial = prepare_trial(share, arrangement);
  for (Tuning tuning = untuned; tuning < tunings; ++tuning) {
    MPI_File file = open_trial(&trial, MPI_MODE_WRONLY, tuning);
    for (Manner manner = first; manner <= last; ++manner)
      write_trial(&trial, file, call_in_turn(tuning, manner));
    close_file(&file);
    file = open_trial(&trial, MPI_MODE_RDONLY, tuning);
    for (Manner manner = first; manner <= last; ++manner)
      read_trial(&trial, file, call_in_turn(tuning, manner));
    close_file(&file);
  }
  remove_path(trial.path);
  free_if_derived(&trial.holder.items.type);
  free_if_derived(&share.etype);
  free_if_derived(&share.filetype);
}

// This frees the share's types.
static void try_share(Share share, Arrangement arrangement) {
  try_with_manners(share, arrangement, alone, together_by_request);
}

static Share interleaved_share(int block, int gap, int ints) {
  return (Share){5 + rank * block, MPI_INT, make_comb(block, block * size + gap), 1, ints};
}

CASE(runs_in_the_reverse_order_of_the_ranks) {
  try_share((Share){3, MPI_INT, MPI_INT, (size - 1 - rank) * (medium + 2), medium}, packed_ints);
}

CASE(interleaved_ints_that_fill_the_file) { try_share(interleaved_share(1, 0, 700), packed_ints); }

CASE(interleaved_blocks_with_gaps_and_unequal_counts) {
  try_share(interleaved_share(16, 3, 1000 + 333 * rank), packed_ints);
}

CASE(megabytes_of_interleaved_blocks) {
  try_with_manners(interleaved_share(1100, 1, large / size), packed_ints, alone_by_request, together);
}

CASE(scattered_memory_and_absolute_addresses) {
  for (Arrangement arrangement = spaced_ints; arrangement < arrangements; ++arrangement) {
    try_share(interleaved_share(5, 1, 400), arrangement);
    try_with_manners((Share){0, MPI_INT, MPI_INT, rank * 400, 400}, arrangement, alone, together);
  }
}

CASE(subarrays_in_both_orders) {
  const int orders[] = {MPI_ORDER_C, MPI_ORDER_FORTRAN};
  int grid[2] = {0, 0};
  MPI_Dims_create(size, 2, grid);
  for (int i = 0; i < LENGTH(orders); ++i) {
    const int whole[] = {4 * grid[1] + 1, 6, 7 * grid[0] + 2}, part[] = {4, 5, 7};
    const int corner[] = {4 * (rank % grid[1]), 1, 7 * (rank / grid[1]) + 1};
    MPI_Datatype block;
    MPI_Type_create_subarray(3, whole, part, corner, orders[i], MPI_INT, &block);
    try_share((Share){2, MPI_INT, committed(block), 0, 2 * ints_of_type(block)}, packed_ints);
  }
}

CASE(a_block_cyclic_array) {
  int grid[2] = {0, 0};
  MPI_Datatype part;
  MPI_Dims_create(size, 2, grid);
  MPI_Type_create_darray(size, rank, 2, (int[]){3 * size + 20, 31},
                         (int[]){MPI_DISTRIBUTE_CYCLIC, MPI_DISTRIBUTE_CYCLIC}, (int[]){3, 2}, grid,
                         MPI_ORDER_C, MPI_INT, &part);
  try_share((Share){0, MPI_INT, committed(part), 0, ints_of_type(part)}, packed_ints);
}

static MPI_Datatype with_bounds(MPI_Datatype type, int lower_bound, int extent) {
  MPI_Datatype bounded;
  MPI_Type_create_resized(type, lower_bound * (MPI_Aint)sizeof(int), extent * (MPI_Aint)sizeof(int),
                          &bounded);
  MPI_Type_free(&type);
  return committed(bounded);
}

CASE(nested_structs_with_empty_members_and_a_lower_bound) {
  enum { room = 40 };
  const MPI_Aint unit = sizeof(int), own = (rank + 1) * unit * room;
  MPI_Datatype columns, scattered, nest;
  MPI_Type_vector(3, 2, 4, MPI_INT, &columns);
  MPI_Type_indexed(3, (int[]){1, 0, 3}, (int[]){1, 2, 4}, MPI_INT, &scattered);
  MPI_Type_create_struct(4, (int[]){2, 0, 1, 2},
                         (MPI_Aint[]){own, own + 20 * unit, own + 21 * unit, own + 23 * unit},
                         (MPI_Datatype[]){columns, columns, MPI_INT, scattered}, &nest);
  MPI_Type_free(&columns);
  MPI_Type_free(&scattered);
  try_share((Share){1, MPI_INT, with_bounds(nest, room, room * size), 7, 500}, packed_ints);
}

CASE(etypes_with_holes) {
  MPI_Datatype pair, tile;
  MPI_Type_vector(2, 1, 2, MPI_INT, &pair);
  pair = with_bounds(pair, 0, 4);
  MPI_Type_create_indexed_block(2, 1, (int[]){rank, size + rank}, pair, &tile);
  try_share((Share){0, pair, with_bounds(tile, 0, 8 * size), 3, 402}, spaced_ints);
}

// The standard forbids this, and only Open MPI's programs may rely on it.
CASE(a_filetype_whose_ints_are_out_of_order) {
  if (!is_plait) return;
  enum { ints = 300 };
  int displacements[ints];
  for (int i = 0; i < ints; ++i) displacements[i] = 7 * i % ints * size + rank;
  MPI_Datatype shuffled;
  MPI_Type_create_indexed_block(ints, 1, displacements, MPI_INT, &shuffled);
  shuffled = with_bounds(shuffled, 0, ints * size);
#ifdef OPEN_MPI
  try_share((Share){0, MPI_INT, shuffled, 5, 2 * ints}, packed_ints);
#else
  const char* path = make_path_holding("", 0);
  MPI_File file = open_file(path, MPI_MODE_RDONLY, MPI_INFO_NULL);
  MPI_File_set_errhandler(file, MPI_ERRORS_RETURN);
  CHECK_CLASS(MPI_File_set_view(file, 0, MPI_INT, shuffled, "native", MPI_INFO_NULL), MPI_ERR_IO);
  MPI_Type_free(&shuffled);
  close_and_remove(&file, path);
#endif
}

CASE(idle_ranks_with_empty_filetypes) {
  for (int idle_parity = 0; idle_parity < 2; ++idle_parity) {
    MPI_Datatype nothing;
    MPI_Type_contiguous(0, MPI_INT, &nothing);
    Share share = {0, MPI_INT, committed(nothing), 0, 0};
    if (rank % 2 != idle_parity) {
      MPI_Type_free(&share.filetype);
      share = interleaved_share(4, 0, 300);
    }
    try_share(share, packed_ints);
  }
}

CASE(an_idle_rank_may_have_an_empty_etype_too) {
  const char* path = make_path();
  MPI_Datatype nothing;
  MPI_Type_contiguous(0, MPI_INT, &nothing);
  MPI_Type_commit(&nothing);
  MPI_File file = open_for_update(path);
  MPI_Datatype type = rank == 0 ? MPI_INT : nothing;
  MPI_File_set_view(file, 0, type, type, "native", MPI_INFO_NULL);
  MPI_File_write_all(file, &size, rank == 0, MPI_INT, MPI_STATUS_IGNORE);
  close_file(&file);
  CHECK_EQUAL(stored_ints(path, 1)[0], size);
  MPI_Type_free(&nothing);
  remove_path(path);
}

CASE(every_call_in_both_widths_moves_its_part) {
  const int first = 10 * rank * (rank + 1) / 2, own = 10 * (rank + 1), all = 10 * size * (size + 1) / 2;
  const char* path = make_path();
  for (Tuning tuning = untuned; tuning < tunings; ++tuning) {
    MPI_File file = open_file(path, MPI_MODE_CREATE | MPI_MODE_RDWR, hints_for(tuning, 4 * all));
    view_as_ints(file);
    for (int number = 0; number < file_calls; ++number) {
      FileCall call = file_call(number);
      call.is_large = tuning % 2 != 0;
      int *whole = pattern(all, number), *in = blanks(own + 1);
      write_items(file, call, first, int_items(whole + first, own));
      publish_writes(file);
      CHECK_PATTERN(stored_ints(path, all), all, number);
      CHECK_EQUAL(read_items(file, call, first, int_items(in, own)), own);
      CHECK(memcmp(in, whole + first, own * sizeof(int)) == 0 && in[own] == -1);
      MPI_Barrier(world);
    }
    close_file(&file);
  }
  remove_path(path);
}
