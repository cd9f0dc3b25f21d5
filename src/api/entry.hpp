// How an MPI function is defined. Its body throws; these wrappers turn that into a call of the error handler.
#pragma once

#include "api/handles.hpp"
#include "api/objects/arguments.hpp"
#include "api/objects/process.hpp"
#include "base/function_ref.hpp"

// Begins the definition of PMPI_name, and makes MPI_name a weak alias of it.
#define PLAIT_API_RETURNING(result, name, ...)                                                             \
  extern "C"                                                                                               \
      [[gnu::visibility("default"), gnu::weak, gnu::alias("PMPI_" #name)]] result MPI_##name(__VA_ARGS__); \
  extern "C" [[gnu::visibility("default")]] result PMPI_##name(__VA_ARGS__)
#define PLAIT_API(name, ...) PLAIT_API_RETURNING(int, name, __VA_ARGS__)

// Defines MPI_name and MPI_name_c, which both return the given expression. In the parameters, Number and
// Displacement stand for the types in which the two differ.
#define PLAIT_API_PAIR(name, parameters, ...)                          \
  namespace int_counts {                                               \
  PLAIT_API(name, PLAIT_UNWRAP parameters) { return __VA_ARGS__; }     \
  }                                                                    \
  namespace large_counts {                                             \
  PLAIT_API(name##_c, PLAIT_UNWRAP parameters) { return __VA_ARGS__; } \
  }
#define PLAIT_UNWRAP(...) __VA_ARGS__

namespace plait::api {

namespace int_counts {
using Number = int;
using Displacement = int;
}  // namespace int_counts

namespace large_counts {
using Number = MPI_Count;
using Displacement = MPI_Aint;
}  // namespace large_counts

// Calls the error handler for the exception in flight, and returns the code. `function` is an entry point's
// __func__. The handler is that of `comm`, or of MPI_COMM_SELF if `comm` names nothing.
[[gnu::cold]] int handle_exception(const char* function, MPI_Comm comm);

// For a body that leaves the engine alone, or opens its own Guard. It may run the program's callbacks.
int local_call(const char* function, MPI_Comm comm, FunctionRef<void> body);
inline int local_call(const char* function, FunctionRef<void> body) {
  return local_call(function, MPI_COMM_NULL, body);
}

// The same, for the functions that also work before MPI_Init and after MPI_Finalize.
int anytime_call(const char* function, FunctionRef<void> body);

}  // namespace plait::api
