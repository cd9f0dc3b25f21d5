// Nonblocking and split calls on files.
#include "files.h"

enum { outstanding = 12, piece_ints = 500 };

static void check_interleaved_pieces(const char* path, int pieces, int first_seed) {
  const int* piece = stored_ints(path, pieces * piece_ints * size);
  for (int i = 0; i < pieces * size; ++i, piece += piece_ints)
    CHECK_PATTERN(piece, piece_ints, first_seed + i);
}

// What this rank writes as its piece number `index` of an interleaved file.
static int* own_piece(int index, int first_seed) {
  return pattern(piece_ints, first_seed + index * size + rank);
}

CASE(the_pointer_moves_when_a_request_starts) {
  const char* path = make_path();
  MPI_Request requests[outstanding];
  MPI_File file = open_for_update(path);
  view_interleaved(file, piece_ints);
  for (int i = 0; i < outstanding; ++i) {
    (i % 3 == 0 ? MPI_File_iwrite_all : MPI_File_iwrite)(file, own_piece(i, 0), piece_ints, MPI_INT,
                                                         &requests[i]);
    CHECK_EQUAL(position_in(file), (i + 1LL) * piece_ints);
  }
  for (int i = outstanding - 1; i >= 0; --i) {
    MPI_Status status;
    MPI_Wait(&requests[i], &status);
    CHECK(requests[i] == MPI_REQUEST_NULL);
    CHECK_EQUAL(ints_in(&status), piece_ints);
  }
  close_file(&file);
  check_interleaved_pieces(path, outstanding, 0);
  remove_path(path);
}

CASE(shared_requests_take_their_places_in_the_order_of_their_starts) {
  const char* path = make_path();
  MPI_Request requests[outstanding];
  MPI_File file = open_for_update(path);
  if (rank == size - 1) {
    for (int i = 0; i < outstanding; ++i)
      MPI_File_iwrite_shared(file, pattern(piece_ints, i), piece_ints, MPI_INT, &requests[i]);
    MPI_File_write_shared(file, pattern(piece_ints, outstanding), piece_ints, MPI_INT, MPI_STATUS_IGNORE);
    for (int i = outstanding - 1; i >= 0; --i) MPI_Wait(&requests[i], MPI_STATUS_IGNORE);
  }
  close_file(&file);
  const int* piece = stored_ints(path, (outstanding + 1) * piece_ints);
  for (int i = 0; i <= outstanding; ++i, piece += piece_ints) CHECK_PATTERN(piece, piece_ints, i);
  remove_path(path);
}

// The standard has the call that starts a request move the pointer. Here each rank starts one when its
// neighbour has, and the turn goes against the order of the ranks.
CASE(the_shared_pointer_has_moved_for_all_when_a_request_has_started) {
  enum { rounds = 100 };
  const char* path = make_path();
  int* turns = blanks(rounds);
  MPI_Request requests[rounds];
  MPI_File file = open_for_update(path);
  for (int round = 0; round < rounds; ++round) {
    turns[round] = round * size + size - 1 - rank;
    if (size > 1 && turns[round] > 0) MPI_Recv(NULL, 0, MPI_INT, right, 0, world, MPI_STATUS_IGNORE);
    MPI_File_iwrite_shared(file, &turns[round], 1, MPI_INT, &requests[round]);
    if (size > 1 && turns[round] < rounds * size - 1) MPI_Send(NULL, 0, MPI_INT, left, 0, world);
  }
  MPI_Waitall(rounds, requests, MPI_STATUSES_IGNORE);
  close_file(&file);
  const int* stored = stored_ints(path, rounds * size);
  for (int turn = 0; turn < rounds * size; ++turn) CHECK_EQUAL(stored[turn], turn);
  remove_path(path);
}

CASE(the_shared_pointer_has_moved_when_an_ordered_call_has_begun) {
  const char* path = make_path();
  MPI_File file = open_for_update(path);
  view_as_ints(file);
  MPI_File_write_ordered_begin(file, &rank, 1, MPI_INT);
  CHECK_EQUAL(shared_position_in(file), size);
  MPI_File_write_ordered_end(file, &rank, MPI_STATUS_IGNORE);
  close_and_remove(&file, path);
}

CASE(collective_requests_on_two_files_complete_in_any_order) {
  for (Tuning tuning = untuned; tuning < tunings; ++tuning) {
    const char* paths[] = {make_path(), make_path()};
    MPI_File files[2];
    MPI_Request requests[outstanding];
    for (int i = 0; i < 2; ++i) {
      files[i] =
          open_file(paths[i], MPI_MODE_CREATE | MPI_MODE_RDWR, hints_for(tuning, 4 * piece_ints * size));
      view_interleaved(files[i], piece_ints);
    }
    for (int i = 0; i < outstanding; ++i)
      MPI_File_iwrite_all(files[i % 2], own_piece(i / 2, 100 * (i % 2)), piece_ints, MPI_INT, &requests[i]);
    for (int i = 0; i < outstanding; ++i)
      MPI_Wait(&requests[(5 * i + rank) % outstanding], MPI_STATUS_IGNORE);
    for (int i = 0; i < 2; ++i) {
      close_file(&files[i]);
      check_interleaved_pieces(paths[i], outstanding / 2, 100 * i);
      remove_path(paths[i]);
    }
  }
}

CASE(file_requests_mix_with_others) {
  enum { read_alone, read_together, receive, send, sum, kinds };
  const char* path = make_path_with_ints(pattern(medium, 1), medium);
  MPI_File file = open_file(path, MPI_MODE_RDONLY, hints_for(two_aggregators, medium));
  for (int round = 0; round < 3; ++round) {
    int *in[] = {blanks(medium), blanks(medium), blanks(medium)}, ranks = 1;
    MPI_Request requests[kinds];
    MPI_Status statuses[kinds];
    MPI_Irecv(in[receive], medium, MPI_INT, left, 0, world, &requests[receive]);
    MPI_File_iread_at_all(file, 0, in[read_together], medium, MPI_INT, &requests[read_together]);
    MPI_Iallreduce(MPI_IN_PLACE, &ranks, 1, MPI_INT, MPI_SUM, world, &requests[sum]);
    MPI_File_iread_at(file, 0, in[read_alone], medium, MPI_INT, &requests[read_alone]);
    MPI_Isend(pattern(medium, 1), medium, MPI_INT, right, 0, world, &requests[send]);
    if (round == 0) MPI_Waitall(kinds, requests, statuses);
    for (int are_done = 0; round == 1 && !are_done;) MPI_Testall(kinds, requests, &are_done, statuses);
    for (int i = 0, index = 0; round == 2 && i < kinds; ++i) {
      MPI_Status status;
      MPI_Waitany(kinds, requests, &index, &status);
      statuses[index] = status;
    }
    for (int i = 0; i < LENGTH(in); ++i) {
      CHECK_PATTERN(in[i], medium, 1);
      CHECK_EQUAL(ints_in(&statuses[i]), medium);
    }
    CHECK_EQUAL(ranks, size);
  }
  close_and_remove(&file, path);
}

CASE(a_request_outlives_its_datatype) {
  const char* path = make_path();
  int* in = blanks(2 * medium);
  MPI_Request request;
  MPI_File file = open_file(path, MPI_MODE_CREATE | MPI_MODE_RDWR, hints_for(one_aggregator, medium));
  view_interleaved(file, 10);
  MPI_Datatype every_other = make_comb(1, 2);
  MPI_File_iwrite_at_all(file, 0, pattern(2 * medium, rank), medium, every_other, &request);
  MPI_Type_free(&every_other);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  every_other = make_comb(1, 2);
  MPI_File_iread_at(file, 0, in, medium, every_other, &request);
  MPI_Type_free(&every_other);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  for (int i = 0; i < 2 * medium; ++i) CHECK_EQUAL(in[i], i % 2 == 0 ? pattern_at(i, rank) : -1);
  close_and_remove(&file, path);
}

CASE(starting_a_collective_request_waits_for_no_other_rank) {
  const char* path = make_path();
  MPI_Request request;
  MPI_File file = open_file(path, MPI_MODE_CREATE | MPI_MODE_RDWR, hints_for(all_aggregate, medium));
  view_interleaved(file, piece_ints);
  if (rank > 0) MPI_Recv(NULL, 0, MPI_INT, left, 0, world, MPI_STATUS_IGNORE);
  MPI_File_iwrite_all(file, own_piece(0, 0), piece_ints, MPI_INT, &request);
  if (rank < size - 1) MPI_Send(NULL, 0, MPI_INT, right, 0, world);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  close_file(&file);
  check_interleaved_pieces(path, 1, 0);
  remove_path(path);
}

CASE(other_work_fits_between_the_halves_of_a_split_call) {
  const char* path = make_path();
  int *out = own_piece(0, 0), ranks = 1;
  MPI_Status status;
  MPI_File file = open_file(path, MPI_MODE_CREATE | MPI_MODE_RDWR, hints_for(two_aggregators, medium));
  view_interleaved(file, piece_ints);
  MPI_File_write_all_begin(file, out, piece_ints, MPI_INT);
  MPI_Allreduce(MPI_IN_PLACE, &ranks, 1, MPI_INT, MPI_SUM, world);
  MPI_File_write(file, own_piece(1, 0), piece_ints, MPI_INT, MPI_STATUS_IGNORE);
  MPI_File_write_all_end(file, out, &status);
  CHECK_EQUAL(ints_in(&status), piece_ints);
  CHECK_EQUAL(ranks, size);
  close_file(&file);
  check_interleaved_pieces(path, 2, 0);
  remove_path(path);
}

typedef int StartWrite(MPI_File, const void*, int, MPI_Datatype, MPI_Request*);

static void write_without_calling_mpi(StartWrite* start_write, Tuning tuning) {
  enum { pieces = 40 };
  const int all = pieces * piece_ints * size;
  const char* path = make_path();
  int *whole = pattern(all, 1), *own = blanks(pieces * piece_ints);
  for (int i = 0; i < pieces * piece_ints; ++i)
    own[i] = whole[(i / piece_ints * size + rank) * piece_ints + i % piece_ints];
  MPI_Request request;
  MPI_File file = open_file(path, MPI_MODE_CREATE | MPI_MODE_RDWR, hints_for(tuning, 4 * all));
  view_interleaved(file, piece_ints);
  start_write(file, own, pieces * piece_ints, MPI_INT, &request);
  await_stored_ints(path, 0, whole, all);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  close_and_remove(&file, path);
}

CASE(a_write_lands_while_the_program_computes) {
  if (!is_plait) return;
  write_without_calling_mpi(MPI_File_iwrite, untuned);
  for (Tuning tuning = untuned; tuning < tunings; ++tuning)
    write_without_calling_mpi(MPI_File_iwrite_all, tuning);
}
