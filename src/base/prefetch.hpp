#pragma once

namespace plait {

// Asks for sole ownership of a cache line, without waiting for it.
inline void prefetch_for_writing(const void* line) {
#if defined(__x86_64__)
  // For the baseline processor, the built-in would ask for a shared copy.
  asm("prefetchw (%0)" : : "r"(line));
#else
  __builtin_prefetch(line, 1);
#endif
}

}  // namespace plait
