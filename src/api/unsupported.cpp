// The functions that exist only so that programs which name them can start: those of the tool interface.
#include "api/entry.hpp"

namespace plait::api {
namespace {

// The tool interface has no error handlers, and stands apart from MPI_Init. Plait's never starts.
[[gnu::noinline]] int refuse_unsupported(std::string_view function, MPI_Comm /*comm*/) {
  return function == "PMPI_T_init_thread" ? MPI_T_ERR_CANNOT_INIT : MPI_T_ERR_NOT_INITIALIZED;
}

}  // namespace

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wunused-parameter"
#include "unsupported.inc"
#pragma GCC diagnostic pop

}  // namespace plait::api
