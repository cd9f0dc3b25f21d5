// Jacobi's method finds the steady heat of a rod, while ranks die. Each rank keeps a checkpoint of its piece,
// and its right neighbour keeps a copy. After a death the survivors spawn a replacement, and all go back to
// their checkpoints. Each argument RANK@STEP kills a rank, in the order given.
//
//   mpicc -O2 resilient_solver.c -o resilient_solver -lm
//   mpirun --with-ft ulfm -n 4 ./resilient_solver 2@130 0@270
//
// The job still ends if two neighbours die together, or if a rank dies during a repair.

#include <math.h>
#include <mpi.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#ifdef OPEN_MPI
#include <mpi-ext.h>
#endif

enum { cells = 5, steps_in_a_round = 50 };
static const double hot_end = 100, tolerance = 1e-4;

// Its outer two cells hold a neighbour's heat, or that of an end of the rod.
typedef struct {
  int step;
  double heat[cells + 2];
} Piece;

// The largest of each, over the whole rod.
typedef struct {
  double change, error;
} Progress;

static char** arguments;
static MPI_Comm world;  // its ranks keep their numbers through all repairs
static int rank = -1, size;
static int deaths_done;  // of those that the arguments name
static Piece checkpoint, left_checkpoint;

// Checkpoints go round a ring.
static int left_of(int place) { return (place + size - 1) % size; }
static int right_of(int place) { return (place + 1) % size; }

static bool shift(const void* from, int destination, void* to, int source, int bytes) {
  return MPI_Sendrecv(from, bytes, MPI_BYTE, destination, 0, to, bytes, MPI_BYTE, source, 0, world,
                      MPI_STATUS_IGNORE) == MPI_SUCCESS;
}

// The solver. Its functions give false if a rank has died.

static void die_if_planned(int step) {
  char now[32];
  snprintf(now, sizeof now, "%d@%d", rank, step);
  const char* next_death = arguments[1 + deaths_done];
  if (next_death != NULL && strcmp(next_death, now) == 0) raise(SIGKILL);
}

static bool take_step(Piece* piece, Progress* progress) {
  const int left = rank > 0 ? rank - 1 : MPI_PROC_NULL, right = rank < size - 1 ? rank + 1 : MPI_PROC_NULL;
  Piece old = *piece;
  if (!shift(&old.heat[1], left, &old.heat[cells + 1], right, sizeof(double)) ||
      !shift(&old.heat[cells], right, &old.heat[0], left, sizeof(double)))
    return false;
  *progress = (Progress){0, 0};
  for (int i = 1; i <= cells; ++i) {
    const double exact = hot_end * (rank * cells + i) / (size * cells + 1);  // a straight line
    piece->heat[i] = (old.heat[i - 1] + old.heat[i + 1]) / 2;
    progress->change = fmax(progress->change, fabs(piece->heat[i] - old.heat[i]));
    progress->error = fmax(progress->error, fabs(piece->heat[i] - exact));
  }
  ++piece->step;
  return true;
}

static bool take_round(Piece* piece, Piece* left_piece, Progress* progress) {
  for (int i = 0; i < steps_in_a_round; ++i) {
    die_if_planned(piece->step);
    if (!take_step(piece, progress)) return false;
  }
  return shift(piece, right_of(rank), left_piece, left_of(rank), sizeof(Piece)) &&
         MPI_Allreduce(MPI_IN_PLACE, progress, 2, MPI_DOUBLE, MPI_MAX, world) == MPI_SUCCESS;
}

// Only some ranks notice a death. They revoke the communicator, so that no other waits for them.
static bool all_have_succeeded(int has_succeeded) {
  if (!has_succeeded) MPIX_Comm_revoke(world);
  return MPIX_Comm_agree(world, &has_succeeded) == MPI_SUCCESS && has_succeeded;
}

// The repair. Errors are fatal here.

static int nth_vacancy(const int* is_held, int n) {
  int place = 0;
  while (is_held[place] || n-- > 0) ++place;
  return place;
}

static void restore_checkpoints(const int* is_held) {
  if (!is_held[rank] && !is_held[right_of(rank)]) {
    fprintf(stderr, "The checkpoint of rank %d is lost with its neighbour\n", rank);
    MPI_Abort(world, 1);
  }
  shift(&left_checkpoint, is_held[left_of(rank)] ? MPI_PROC_NULL : left_of(rank), &checkpoint,
        is_held[rank] ? MPI_PROC_NULL : right_of(rank), sizeof(Piece));
  shift(&checkpoint, right_of(rank), &left_checkpoint, left_of(rank), sizeof(Piece));
  if (!is_held[rank]) printf("A new rank %d goes on from step %d\n", rank, checkpoint.step);
  fflush(stdout);
}

// The survivors and the replacements, on the two sides of `bridge`, make a new world.
static void reunite(MPI_Comm bridge) {
  const bool is_new = rank < 0;
  MPI_Comm everyone;
  MPI_Intercomm_merge(bridge, is_new, &everyone);
  MPI_Comm_size(everyone, &size);
  MPI_Bcast(&deaths_done, 1, MPI_INT, 0, everyone);

  int is_held[size];
  for (int place = 0; place < size; ++place) is_held[place] = place == rank;
  MPI_Allreduce(MPI_IN_PLACE, is_held, size, MPI_INT, MPI_LOR, everyone);
  if (is_new) {
    int among_the_new;
    MPI_Comm_rank(bridge, &among_the_new);
    rank = nth_vacancy(is_held, among_the_new);
  }
  MPI_Comm_split(everyone, 0, rank, &world);
  MPI_Comm_free(&everyone);
  MPI_Comm_free(&bridge);
  restore_checkpoints(is_held);

  MPI_Comm_set_errhandler(world, MPI_ERRORS_RETURN);
  all_have_succeeded(true);  // so that nobody goes on, and revokes, while another still repairs
}

static void replace_the_dead(void) {
  MPI_Comm survivors, bridge;
  int living;
  MPIX_Comm_shrink(world, &survivors);
  MPI_Comm_free(&world);
  MPI_Comm_set_errhandler(survivors, MPI_ERRORS_ARE_FATAL);
  MPI_Comm_size(survivors, &living);
  MPI_Comm_spawn(arguments[0], arguments + 1, size - living, MPI_INFO_NULL, 0, survivors, &bridge,
                 MPI_ERRCODES_IGNORE);
  MPI_Comm_free(&survivors);
  if (arguments[1 + deaths_done] != NULL) ++deaths_done;
  reunite(bridge);
}

// At first all of the rod is cold but its right end. Other pieces get their neighbour's heat in that cell.
static void begin(void) {
  MPI_Comm_dup(MPI_COMM_WORLD, &world);
  MPI_Comm_set_errhandler(world, MPI_ERRORS_RETURN);
  MPI_Comm_rank(world, &rank);
  MPI_Comm_size(world, &size);
  checkpoint.heat[cells + 1] = left_checkpoint.heat[cells + 1] = hot_end;
  all_have_succeeded(true);  // as after a repair
}

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
  arguments = argv;
  MPI_Comm parents;
  MPI_Comm_get_parent(&parents);
  if (parents == MPI_COMM_NULL)
    begin();
  else
    reunite(parents);

  // A round counts for all ranks or for none, so their checkpoints are always of the same step.
  Progress progress = {INFINITY, INFINITY};
  while (progress.change > tolerance) {
    Piece piece = checkpoint, left_piece;
    Progress latest;
    if (all_have_succeeded(take_round(&piece, &left_piece, &latest))) {
      checkpoint = piece;
      left_checkpoint = left_piece;
      progress = latest;
    } else {
      replace_the_dead();
    }
  }

  if (rank == 0)
    printf("After %d steps on %d ranks, the heat is right to %.17g degrees\n", checkpoint.step, size,
           progress.error);
  MPI_Comm_free(&world);
  MPI_Finalize();
  return 0;
}
