// How an MPI function is defined. Its body throws; these wrappers turn that into a call of the error handler.
#pragma once

#include "api/handles.hpp"
#include "api/objects/arguments.hpp"
#include "api/objects/process.hpp"
#include "base/function_ref.hpp"
#include "entry_points.inc"

// Begins the one body of all forms of an entry of functions.txt, and defines their MPI_ and PMPI_ functions.
// The body sees the arguments by the table's names, and:
//   function    the form that was called, as in "PMPI_Send_c"
//   invocation  for a collective, in place of `function` and `comm`
//   is_large    whether it is a _c form, if the entry has one; the body is a template then
#define PLAIT_API(name) PLAIT_API_##name

namespace plait::api {

// For the arguments that a body has no use for.
inline void ignore(const auto&... /*arguments*/) {}

// Calls the error handler for the exception in flight, and returns the code. `function` is an entry point's
// __func__. The handler is that of `comm`, or of MPI_COMM_SELF if `comm` names nothing.
[[gnu::cold]] int handle_exception(const char* function, MPI_Comm comm);
// The same with the handler of a window.
[[gnu::cold]] int handle_window_exception(const char* function, MPI_Win win);
// The same with the handler of a file, or of MPI_FILE_NULL if `file` names none.
[[gnu::cold]] int handle_file_exception(const char* function, MPI_File file);
// The same with the handler of a session.
[[gnu::cold]] int handle_session_exception(const char* function, MPI_Session session);

// For a body that leaves the engine alone, or opens its own Guard. It may run the program's callbacks.
int local_call(const char* function, MPI_Comm comm, FunctionRef<void> body);
inline int local_call(const char* function, FunctionRef<void> body) {
  return local_call(function, MPI_COMM_NULL, body);
}

// The same, for the functions that also work before MPI_Init and after MPI_Finalize.
int anytime_call(const char* function, FunctionRef<void> body);
// As that, for a function that makes a communicator or a session from nothing, and is given its error
// handler.
int call_with_handler(const char* function, Kind kind, MPI_Errhandler errhandler, FunctionRef<void> body);

}  // namespace plait::api
