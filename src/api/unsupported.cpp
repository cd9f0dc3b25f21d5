// The functions that exist only so that programs which name them can start.
#include "api/entry.hpp"

namespace plait::api {
namespace {

// The tool interface has no error handlers, and stands apart from MPI_Init. Plait's never starts.
int refuse_tool_call(std::string_view function) {
  return function == "PMPI_T_init_thread" ? MPI_T_ERR_CANNOT_INIT : MPI_T_ERR_NOT_INITIALIZED;
}

[[gnu::noinline]] int refuse_unsupported(const char* function, MPI_Comm comm) {
  if (std::string_view(function).starts_with("PMPI_T_")) return refuse_tool_call(function);
  try {
    fail(ErrorClass::unsupported_operation,
         "Plait does not implement this function. It lacks process creation, sessions "
         "and the tool interface; `plait-info PROGRAM` shows which of them a program uses");
  } catch (...) {
    return handle_exception(function, comm);
  }
}

}  // namespace

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wunused-parameter"
#include "unsupported.inc"
#pragma GCC diagnostic pop

}  // namespace plait::api
