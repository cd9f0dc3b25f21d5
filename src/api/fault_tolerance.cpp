// The MPIX_ calls with which a job outlives a dead rank.
#include "api/entry.hpp"

namespace plait::api {
namespace {

int refuse_fault_tolerance(const char* function, MPI_Comm comm) {
  return local_call(function, comm, [] {
    fail(ErrorClass::unsupported_operation, "Plait does not implement this function");
  });
}

}  // namespace

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wunused-parameter"
PLAIT_API(Comm_ack_failed) { return refuse_fault_tolerance(function, comm); }
PLAIT_API(Comm_agree) { return refuse_fault_tolerance(function, comm); }
PLAIT_API(Comm_failure_ack) { return refuse_fault_tolerance(function, comm); }
PLAIT_API(Comm_failure_get_acked) { return refuse_fault_tolerance(function, comm); }
PLAIT_API(Comm_get_failed) { return refuse_fault_tolerance(function, comm); }
PLAIT_API(Comm_iagree) { return refuse_fault_tolerance(function, comm); }
PLAIT_API(Comm_is_revoked) { return refuse_fault_tolerance(function, comm); }
// Fortran reads `newcomm` when the call returns, so the handle must be set by then, as in MPI_Comm_idup.
PLAIT_API(Comm_ishrink) { return refuse_fault_tolerance(function, comm); }
PLAIT_API(Comm_revoke) { return refuse_fault_tolerance(function, comm); }
PLAIT_API(Comm_shrink) { return refuse_fault_tolerance(function, comm); }
#pragma GCC diagnostic pop

}  // namespace plait::api
