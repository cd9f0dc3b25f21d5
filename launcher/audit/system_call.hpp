#pragma once

#include <sys/syscall.h>
#include <unistd.h>

namespace plait::audit {

// Negative on failure.
inline long system_call_with(long number, long first = 0, long second = 0, long third = 0, long fourth = 0) {
#if defined(__x86_64__)
  register long r10 asm("r10") = fourth;
  asm volatile("syscall"
               : "+a"(number)
               : "D"(first), "S"(second), "d"(third), "r"(r10)
               : "rcx", "r11", "memory");
  return number;
#elif defined(__aarch64__)
  register long x8 asm("x8") = number, x0 asm("x0") = first, x1 asm("x1") = second, x2 asm("x2") = third,
                   x3 asm("x3") = fourth;
  asm volatile("svc 0" : "+r"(x0) : "r"(x8), "r"(x1), "r"(x2), "r"(x3) : "memory");
  return x0;
#else
  return syscall(number, first, second, third, fourth);  // for which the loader maps a second libc
#endif
}

inline long system_call(long number, auto... arguments) {
  return system_call_with(number, long(arguments)...);
}

}  // namespace plait::audit
