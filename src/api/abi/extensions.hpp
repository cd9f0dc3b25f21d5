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

// A status has the same layout in C and in both Fortran forms.
inline int copy_status(const char* function, const void* from, void* to) {
  return anytime_call(function, [&] {
    required(static_cast<MPI_Status*>(to), "the status to write") =
        required(static_cast<const MPI_Status*>(from), "the status to read");
  });
}

PLAIT_EXTENSION(MPI_Status_c2f08, const void* from, void* to) { return copy_status(__func__, from, to); }
PLAIT_EXTENSION(MPI_Status_f082c, const void* from, void* to) { return copy_status(__func__, from, to); }
PLAIT_EXTENSION(MPI_Status_f2f08, const void* from, void* to) { return copy_status(__func__, from, to); }
PLAIT_EXTENSION(MPI_Status_f082f, const void* from, void* to) { return copy_status(__func__, from, to); }

#pragma GCC visibility push(default)
extern "C" {
void* MPI_F_STATUS_IGNORE = fortran::sentinels.status_ignore;
void* MPI_F_STATUSES_IGNORE = fortran::sentinels.statuses_ignore;
void* MPI_F08_STATUS_IGNORE = fortran::sentinels.status_ignore;
void* MPI_F08_STATUSES_IGNORE = fortran::sentinels.statuses_ignore;
}
#pragma GCC visibility pop

// Plait takes no buffers in a GPU's memory.
PLAIT_EXTENSION(MPIX_Query_cuda_support, void) { return 0; }

}  // namespace plait::api
