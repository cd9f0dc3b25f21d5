#pragma once

#include <cstdio>
#include <cstdlib>

namespace plait {

#ifdef PLAIT_CHECK_INVARIANTS
inline constexpr bool checks_invariants = true;
#else
inline constexpr bool checks_invariants = false;
#endif

// For the check_invariants functions, which test builds and the simulator call. It aborts, so that no error
// handler can hide the fault.
inline void invariant(bool holds, const char* statement) {
  if (holds) return;
  std::fprintf(stderr, "plait: an invariant is broken: %s\n", statement);
  std::abort();
}

}  // namespace plait
