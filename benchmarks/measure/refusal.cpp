#include "benchmarks/measure/refusal.hpp"

#include <fmt/core.h>

namespace plait::bench {

ReturningErrors::ReturningErrors(MPI_Comm comm) : comm_(comm) {
  MPI_Comm_get_errhandler(comm_, &usual_);
  MPI_Comm_set_errhandler(comm_, MPI_ERRORS_RETURN);
}

ReturningErrors::~ReturningErrors() {
  MPI_Comm_set_errhandler(comm_, usual_);
  MPI_Errhandler_free(&usual_);
}

std::string mpi_error_text(int error) {
  char text[MPI_MAX_ERROR_STRING] = {};
  int length = 0;
  MPI_Error_string(error, text, &length);
  return text;
}

void leave_out_if_refused(const Team& team, int own_result, std::string_view action) {
  int error_class = MPI_SUCCESS;
  MPI_Error_class(own_result, &error_class);
  MPI_Allreduce(MPI_IN_PLACE, &error_class, 1, MPI_INT, MPI_MAX, team.comm);
  if (error_class == MPI_SUCCESS) return;
  throw UnfitSize{fmt::format("the library cannot {}: {}", action, mpi_error_text(error_class))};
}

}  // namespace plait::bench
