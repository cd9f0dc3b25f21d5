// Heat spreads over a plate. The job goes on from its checkpoint, if there is one, and leaves a new one. The
// file holds the plate as one array, so the next job may have any number of ranks.
//
//   mpicc -O2 checkpoint.c -o checkpoint
//   mpirun -n 4 ./checkpoint heat.data 100
//   mpirun -n 3 ./checkpoint heat.data 100

#include <mpi.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { rows = 100, columns = 120 };

// A rank's strip of the plate. The border of `heat` is cold, except where it holds a neighbour's column. The
// plate is small, so every strip has room for all of it.
typedef struct {
  int step, first_column, width;
  double heat[rows + 2][columns + 2];
} Strip;

static int rank, size;

static void stop(const char* problem, const char* detail) {
  fprintf(stderr, "%s: %s\n", problem, detail);
  MPI_Abort(MPI_COMM_WORLD, 1);
}

// Unlike other calls, those on files return their errors and let the program go on.
static void check(int code, const char* problem) {
  if (code == MPI_SUCCESS) return;
  char text[MPI_MAX_ERROR_STRING];
  int length;
  MPI_Error_string(code, text, &length);
  stop(problem, text);
}

// At first the upper left quarter of the plate is hot.
static void begin(Strip* strip, int number, int strips) {
  strip->first_column = columns * number / strips;
  strip->width = columns * (number + 1) / strips - strip->first_column;
  for (int row = 1; row <= rows / 2; ++row)
    for (int column = 1; column <= strip->width; ++column)
      strip->heat[row][column] = strip->first_column + column <= columns / 2 ? 100 : 0;
}

static void spread(Strip* strip) {
  static double old[rows + 2][columns + 2];
  memcpy(old, strip->heat, sizeof old);
  for (int row = 1; row <= rows; ++row)
    for (int column = 1; column <= strip->width; ++column)
      strip->heat[row][column] =
          (old[row - 1][column] + old[row + 1][column] + old[row][column - 1] + old[row][column + 1]) / 4;
  ++strip->step;
}

// Some columns of an array that has a border so wide.
static MPI_Datatype make_columns(int border, int first, int count) {
  MPI_Datatype type;
  MPI_Type_create_subarray(2, (int[]){rows + 2 * border, columns + 2 * border}, (int[]){rows, count},
                           (int[]){border, border + first}, MPI_ORDER_C, MPI_DOUBLE, &type);
  MPI_Type_commit(&type);
  return type;
}

static void advance(Strip* strip, int steps) {
  const int left = rank > 0 ? rank - 1 : MPI_PROC_NULL, right = rank < size - 1 ? rank + 1 : MPI_PROC_NULL;
  MPI_Datatype column;
  MPI_Type_vector(rows, 1, columns + 2, MPI_DOUBLE, &column);
  MPI_Type_commit(&column);
  double* top = strip->heat[1];
  for (int i = 0; i < steps; ++i) {
    MPI_Sendrecv(top + 1, 1, column, left, 0, top + strip->width + 1, 1, column, right, 0, MPI_COMM_WORLD,
                 MPI_STATUS_IGNORE);
    MPI_Sendrecv(top + strip->width, 1, column, right, 0, top, 1, column, left, 0, MPI_COMM_WORLD,
                 MPI_STATUS_IGNORE);
    spread(strip);
  }
  MPI_Type_free(&column);
}

// The file has the number of the step, and from byte 8 the rows of the plate. A rank sees only its strip.
static void view_strip(MPI_File file, const Strip* strip) {
  MPI_Datatype in_file = make_columns(0, strip->first_column, strip->width);
  check(MPI_File_set_view(file, 8, MPI_DOUBLE, in_file, "native", MPI_INFO_NULL), "Cannot set the view");
  MPI_Type_free(&in_file);
}

// The new checkpoint gets its name only when it is whole, so a failure leaves the old one.
static void save(const Strip* strip, const char* path) {
  char draft[FILENAME_MAX];
  snprintf(draft, sizeof draft, "%s.new", path);
  MPI_File file;
  MPI_Datatype in_memory = make_columns(1, 0, strip->width);
  check(MPI_File_open(MPI_COMM_WORLD, draft, MPI_MODE_CREATE | MPI_MODE_WRONLY, MPI_INFO_NULL, &file),
        "Cannot make a checkpoint");
  if (rank == 0)
    check(MPI_File_write(file, &strip->step, 1, MPI_INT, MPI_STATUS_IGNORE), "Cannot write the step");
  view_strip(file, strip);
  check(MPI_File_write_all(file, strip->heat, 1, in_memory, MPI_STATUS_IGNORE), "Cannot write the plate");
  check(MPI_File_sync(file), "Cannot bring the checkpoint to the disk");
  check(MPI_File_close(&file), "Cannot finish the checkpoint");
  MPI_Type_free(&in_memory);
  MPI_Barrier(MPI_COMM_WORLD);
  if (rank == 0 && rename(draft, path) != 0) stop("Cannot rename the checkpoint", draft);
}

static void restore_if_saved(Strip* strip, const char* path) {
  MPI_File file;
  MPI_Status status;
  int error_class, strips_read;
  const int code = MPI_File_open(MPI_COMM_WORLD, path, MPI_MODE_RDONLY, MPI_INFO_NULL, &file);
  MPI_Error_class(code, &error_class);
  if (error_class == MPI_ERR_NO_SUCH_FILE) return;
  check(code, "Cannot open the checkpoint");
  MPI_Datatype in_memory = make_columns(1, 0, strip->width);
  check(MPI_File_read_all(file, &strip->step, 1, MPI_INT, MPI_STATUS_IGNORE), "Cannot read the step");
  view_strip(file, strip);
  check(MPI_File_read_all(file, strip->heat, 1, in_memory, &status), "Cannot read the plate");
  MPI_Get_count(&status, in_memory, &strips_read);  // to meet the end of a file is no error
  if (strips_read != 1) stop("The checkpoint is too short", path);
  check(MPI_File_close(&file), "Cannot close the checkpoint");
  MPI_Type_free(&in_memory);
}

// Compares with one rank that has the whole plate and never stops.
static bool is_right(const Strip* strip) {
  static Strip whole;
  int differences = 0;
  begin(&whole, 0, 1);
  while (whole.step < strip->step) spread(&whole);
  for (int row = 1; row <= rows; ++row)
    for (int column = 1; column <= strip->width; ++column)
      differences += strip->heat[row][column] != whole.heat[row][strip->first_column + column];
  MPI_Allreduce(MPI_IN_PLACE, &differences, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
  return differences == 0;
}

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  const int steps = argc == 3 ? (int)strtol(argv[2], NULL, 10) : 0;
  if (steps <= 0 || size > columns) {
    if (rank == 0) fprintf(stderr, "Use: checkpoint FILE STEPS, on at most %d ranks\n", columns);
    MPI_Finalize();
    return 2;
  }

  static Strip strip;
  begin(&strip, rank, size);
  restore_if_saved(&strip, argv[1]);
  advance(&strip, steps);
  save(&strip, argv[1]);

  const bool has_succeeded = is_right(&strip);
  if (rank == 0)
    printf("%d ranks went from step %d to step %d, and the result is %s\n", size, strip.step - steps,
           strip.step, has_succeeded ? "right" : "wrong");
  MPI_Finalize();
  return rank != 0 || has_succeeded ? 0 : 1;
}
