// Sessions and their process sets.
#include "api/entry.hpp"

namespace plait::api {
namespace {

int refuse_sessions(const char* function, MPI_Comm comm) {
  return local_call(function, comm, [] {
    fail(ErrorClass::unsupported_operation, "Plait does not implement this function");
  });
}

}  // namespace

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wunused-parameter"
PLAIT_API(Group_from_session_pset) { return refuse_sessions(function, MPI_COMM_NULL); }
PLAIT_API(Session_attach_buffer) { return refuse_sessions(function, MPI_COMM_NULL); }
PLAIT_API(Session_call_errhandler) { return refuse_sessions(function, MPI_COMM_NULL); }
PLAIT_API(Session_create_errhandler) { return refuse_sessions(function, MPI_COMM_NULL); }
PLAIT_API(Session_detach_buffer) { return refuse_sessions(function, MPI_COMM_NULL); }
PLAIT_API(Session_finalize) { return refuse_sessions(function, MPI_COMM_NULL); }
PLAIT_API(Session_flush_buffer) { return refuse_sessions(function, MPI_COMM_NULL); }
PLAIT_API(Session_get_errhandler) { return refuse_sessions(function, MPI_COMM_NULL); }
PLAIT_API(Session_get_info) { return refuse_sessions(function, MPI_COMM_NULL); }
PLAIT_API(Session_get_nth_pset) { return refuse_sessions(function, MPI_COMM_NULL); }
PLAIT_API(Session_get_num_psets) { return refuse_sessions(function, MPI_COMM_NULL); }
PLAIT_API(Session_get_pset_info) { return refuse_sessions(function, MPI_COMM_NULL); }
PLAIT_API(Session_iflush_buffer) { return refuse_sessions(function, MPI_COMM_NULL); }
PLAIT_API(Session_init) { return refuse_sessions(function, MPI_COMM_NULL); }
PLAIT_API(Session_set_errhandler) { return refuse_sessions(function, MPI_COMM_NULL); }
#pragma GCC diagnostic pop

}  // namespace plait::api
