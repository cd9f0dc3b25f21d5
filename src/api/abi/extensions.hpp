// What MPICH and Open MPI both export beyond the standard interface. One source file of each includes this.
#pragma once

#include "api/entry.hpp"
#include "common_blocks.hpp"

#define PLAIT_EXPORT extern "C" [[gnu::visibility("default")]]

// Begins the definition of a function that the API table does not have, under its profiling name. Its own
// name is a weak alias of that.
#define PLAIT_EXTENSION(name, ...)                                         \
  PLAIT_EXPORT [[gnu::weak, gnu::alias("P" #name)]] int name(__VA_ARGS__); \
  PLAIT_EXPORT int P##name(__VA_ARGS__)

#define PLAIT_UNSUPPORTED_EXTENSION(name) \
  PLAIT_EXTENSION(MPIX_##name, void) { return refuse_extension(__func__); }

namespace plait::api {

inline int refuse_extension(const char* function) {
  return anytime_call(function,
                      [] { fail(ErrorClass::unsupported_operation, "Plait does not have this function"); });
}

#pragma GCC visibility push(default)
extern "C" {
void* MPI_F_STATUS_IGNORE = fortran::sentinels.status_ignore;
void* MPI_F_STATUSES_IGNORE = fortran::sentinels.statuses_ignore;
void* MPI_F08_STATUS_IGNORE = fortran::f08_sentinels.status_ignore;
void* MPI_F08_STATUSES_IGNORE = fortran::f08_sentinels.statuses_ignore;
}
#pragma GCC visibility pop

// Plait takes no buffers in a GPU's memory.
PLAIT_EXTENSION(MPIX_Query_cuda_support, void) { return 0; }

}  // namespace plait::api
