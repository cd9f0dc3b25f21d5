// Checks each datatype and error class that names.inc lists, and what else a header predefines.
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CHECK(condition, subject) check(condition, #condition, subject)
#define DATATYPE(name) check_datatype(name, #name);
#define CLASS(name) \
  if (is_plait) check_class(name, #name);
// One of Open MPI's data symbols, for which the installed header may have no constant.
#define OBJECT(symbol)                               \
  {                                                  \
    extern struct ompi_predefined_datatype_t symbol; \
    check_datatype(&symbol, #symbol);                \
  }

static int datatypes, classes;

static void check(int holds, const char* condition, const char* subject) {
  if (holds) return;
  printf("%s does not hold for %s\n", condition, subject);
  exit(EXIT_FAILURE);
}

// It prints what the original library must also say.
static void check_datatype(MPI_Datatype type, const char* constant) {
  if (type == MPI_DATATYPE_NULL) return;
  int size, unused;
  MPI_Aint lower, extent;
  MPI_Datatype copy, original;
  MPI_Type_size(type, &size);
  MPI_Type_get_extent(type, &lower, &extent);
  printf("%s: %d bytes in %ld, and %d in Fortran\n", constant, size, (long)extent, MPI_Type_c2f(type));
  CHECK(MPI_Type_f2c(MPI_Type_c2f(type)) == type, constant);
  MPI_Type_dup(type, &copy);
  MPI_Type_get_contents(copy, 0, 0, 1, &unused, &lower, &original);
  CHECK(original == type, constant);
  MPI_Type_free(&copy);
  ++datatypes;
}

static void check_class(int code, const char* constant) {
  char text[MPI_MAX_ERROR_STRING];
  int found = -1, length = 0;
  MPI_Error_class(code, &found);
  MPI_Error_string(code, text, &length);
  CHECK(found == code && length > 0, constant);
  ++classes;
}

static int size_of_split(int type) {
  MPI_Comm part = MPI_COMM_NULL;
  int size = 0;
  const int code = MPI_Comm_split_type(MPI_COMM_WORLD, type, 0, MPI_INFO_NULL, &part);
  if (part == MPI_COMM_NULL) return -code;
  MPI_Comm_size(part, &size);
  MPI_Comm_free(&part);
  return size;
}

// For two ranks on one host, not bound.
static void check_extensions(void) {
  MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
  CHECK(size_of_split(MPI_COMM_TYPE_SHARED) == 2, "a split");
#ifdef MPICH
  CHECK(size_of_split(MPIX_COMM_TYPE_NEIGHBORHOOD) == 0 && size_of_split(5) == 0, "MPICH 4 and 5");
  MPIX_Grequest_class unmade;
  for (int again = 0; again < 2; ++again) {
    CHECK(MPIX_Grequest_class_create(NULL, NULL, NULL, NULL, NULL, &unmade) == MPI_ERR_UNSUPPORTED_OPERATION,
          "MPIX");
  }
#endif
#ifdef OPEN_MPI
  CHECK(size_of_split(OMPI_COMM_TYPE_HOST) == 2 && size_of_split(OMPI_COMM_TYPE_BOARD) == 2, "a split");
  CHECK(size_of_split(OMPI_COMM_TYPE_SOCKET) >= 1, "a split");
  CHECK(size_of_split(OMPI_COMM_TYPE_L2CACHE) >= 1, "a split");
  int *tolerates_faults = NULL, is_set = 0, found;
  MPI_Comm_get_attr(MPI_COMM_WORLD, 12, &tolerates_faults, &is_set);
  CHECK(is_set && !*tolerates_faults, "MPI_FT of Open MPI 5");
  CHECK(MPI_Error_class(80, &found) == MPI_ERR_ARG, "a class that Open MPI lacks");
#endif
}

// With an argument, it runs on another MPI, and checks only the datatypes.
int main(int argc, char** argv) {
  const int is_plait = argc == 1;
  MPI_Init(&argc, &argv);
#include "names.inc"
  if (is_plait) check_extensions();
  MPI_Finalize();
  printf("%d datatypes and %d classes\n", datatypes, classes);
  return EXIT_SUCCESS;
}
