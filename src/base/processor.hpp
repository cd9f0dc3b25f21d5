// Hints to the processor.
#pragma once

namespace plait {

// For each turn of a loop that waits for another core.
inline void relax() {
#if defined(__x86_64__)
  __builtin_ia32_pause();
#elif defined(__aarch64__)
  asm volatile("yield");
#elif defined(__powerpc64__)
  asm volatile("or 27,27,27");  // the yield hint
#endif
}

// Takes a cache line from the cores that have read it, so that a later store need not wait for that.
inline void prefetch_for_writing(const void* address) {
#if defined(__x86_64__)
  asm volatile("prefetchw %0" : : "m"(*static_cast<const char*>(address)));  // g++ needs a -m flag for it
#else
  __builtin_prefetch(address, 1);
#endif
}

}  // namespace plait
