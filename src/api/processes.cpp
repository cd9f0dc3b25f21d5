// Spawn, ports and published names.
#include "api/entry.hpp"

namespace plait::api {
namespace {

int refuse_processes(const char* function, MPI_Comm comm) {
  return local_call(function, comm, [] {
    fail(ErrorClass::unsupported_operation, "Plait does not implement this function");
  });
}

}  // namespace

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wunused-parameter"
PLAIT_API(Close_port) { return refuse_processes(function, MPI_COMM_NULL); }
PLAIT_API(Comm_accept) { return refuse_processes(function, comm); }
PLAIT_API(Comm_connect) { return refuse_processes(function, comm); }
PLAIT_API(Comm_join) { return refuse_processes(function, MPI_COMM_NULL); }
PLAIT_API(Comm_spawn) { return refuse_processes(function, comm); }
PLAIT_API(Comm_spawn_multiple) { return refuse_processes(function, comm); }
PLAIT_API(Lookup_name) { return refuse_processes(function, MPI_COMM_NULL); }
PLAIT_API(Open_port) { return refuse_processes(function, MPI_COMM_NULL); }
PLAIT_API(Publish_name) { return refuse_processes(function, MPI_COMM_NULL); }
PLAIT_API(Unpublish_name) { return refuse_processes(function, MPI_COMM_NULL); }
#pragma GCC diagnostic pop

}  // namespace plait::api
