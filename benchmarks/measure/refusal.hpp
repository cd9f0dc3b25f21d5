#pragma once

// For tests of something that a library may lack, such as windows or files.

#include <string>
#include <string_view>

#include "benchmarks/measure/test.hpp"

namespace plait::bench {

// While it lives, errors on a communicator are returned and do not end the job.
class ReturningErrors {
 public:
  explicit ReturningErrors(MPI_Comm comm);
  ReturningErrors(const ReturningErrors&) = delete;
  ReturningErrors& operator=(const ReturningErrors&) = delete;
  ~ReturningErrors();

 private:
  MPI_Comm comm_;
  MPI_Errhandler usual_ = MPI_ERRHANDLER_NULL;
};

std::string mpi_error_text(int error);

// Throws UnfitSize on all ranks of the team if the library failed to do `action` on any.
void leave_out_if_refused(const Team& team, int own_result, std::string_view action);

}  // namespace plait::bench
