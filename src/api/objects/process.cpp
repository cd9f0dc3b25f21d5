#include "api/objects/process.hpp"

#include "base/error.hpp"

namespace plait::api {

constinit Process process;

void refuse_outside_init_and_finalize() {
  if (process.phase == Phase::finalized) fail("it was called after MPI_Finalize");
  if (process.world != nullptr) fail("it was called after the last session was finalized");
  fail("it was called before MPI_Init; call MPI_Init, MPI_Init_thread or MPI_Session_init first");
}

}  // namespace plait::api
