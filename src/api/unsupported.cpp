// The functions that exist only so that programs which name them can start.
#include "api/entry.hpp"

namespace plait::api {
namespace {

[[gnu::noinline]] int refuse_unsupported(const char* function, MPI_Comm comm) {
  try {
    fail(
        ErrorClass::unsupported_operation,
        "Plait does not implement this function. It lacks one-sided communication, MPI-IO, process creation, "
        "sessions and the tool interface; `plait-info PROGRAM` shows which of them a program uses");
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
