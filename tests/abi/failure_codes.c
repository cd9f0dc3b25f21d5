// A program gets the error classes of fault tolerance that its own header has. It runs on two ranks that may
// die. A header that lacks a constant gets it from the command line.
#include <mpi.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int MPIX_Comm_revoke(MPI_Comm comm);

static void check(int holds, const char* what) {
  if (holds) return;
  printf("FAILED: %s\n", what);
  exit(EXIT_FAILURE);
}

static void expect_class(int code, int expected, const char* name) {
  char text[MPI_MAX_ERROR_STRING];
  int found, length;
  MPI_Error_class(code, &found);
  MPI_Error_string(code, text, &length);
  check(found == expected && strncmp(text, name, strlen(name)) == 0, text);
}

#define EXPECT_CLASS(code, class) expect_class(code, class, #class ":")

int main(int argc, char** argv) {
  MPI_Comm world = MPI_COMM_WORLD;
  MPI_Request request;
  int rank, number;
  MPI_Init(&argc, &argv);
  MPI_Comm_set_errhandler(world, MPI_ERRORS_RETURN);
  MPI_Comm_rank(world, &rank);
  MPI_Barrier(world);
  if (rank == 1) raise(SIGKILL);

#ifdef MPIX_FT
  int* tolerates_faults;
  MPI_Comm_get_attr(world, MPIX_FT, &tolerates_faults, &number);
  check(number && *tolerates_faults, "MPIX_FT");
#endif
  EXPECT_CLASS(MPI_Recv(&number, 1, MPI_INT, 1, 0, world, MPI_STATUS_IGNORE), MPIX_ERR_PROC_FAILED);
  MPI_Irecv(&number, 1, MPI_INT, MPI_ANY_SOURCE, 0, world, &request);
  EXPECT_CLASS(MPI_Wait(&request, MPI_STATUS_IGNORE), MPIX_ERR_PROC_FAILED_PENDING);
  MPIX_Comm_revoke(world);
  EXPECT_CLASS(MPI_Wait(&request, MPI_STATUS_IGNORE), MPIX_ERR_REVOKED);

#if MPI_VERSION >= 4
  MPI_Session session, none = MPI_SESSION_NULL;
  MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_RETURN, &session);
  check(MPI_Session_f2c(MPI_Session_c2f(session)) == session, "a session in Fortran");
  EXPECT_CLASS(MPI_Session_finalize(&none), MPI_ERR_SESSION);
  MPI_Session_finalize(&session);
#endif
  MPI_Add_error_class(&number);
  check(number > MPIX_ERR_REVOKED, "an added class");
  puts("passed");
  MPI_Finalize();
  return EXIT_SUCCESS;
}
