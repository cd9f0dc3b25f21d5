#include "injected_faults.hpp"

#include <dlfcn.h>
#include <fcntl.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <climits>
#include <csignal>
#include <cstdlib>
#include <new>

// A sanitizer calls some of these functions before it can check anything.
#define UNCHECKED __attribute__((no_sanitize("address", "thread", "undefined")))

namespace injected_faults {
namespace {

enum Kind { none, descriptor, mapping, thread, allocation };

constexpr int descriptor_limit = 256;
constexpr unsigned longest_shortage_seconds = 2;

int failing = none;
long successes_left = 0;
long failures_left = 0;
bool has_struck = false;
std::array<std::atomic<int>, descriptor_limit> hoard;
thread_local bool is_in_test = false;

UNCHECKED bool strikes(Kind kind) {
  if (__atomic_load_n(&failing, __ATOMIC_SEQ_CST) != kind || is_in_test) return false;
  if (__atomic_fetch_sub(&successes_left, 1, __ATOMIC_SEQ_CST) > 0) return false;
  if (__atomic_fetch_sub(&failures_left, 1, __ATOMIC_SEQ_CST) <= 0) return false;
  if (!__atomic_exchange_n(&has_struck, true, __ATOMIC_SEQ_CST) && kind == mapping)
    alarm(longest_shortage_seconds);
  return true;
}

int free_descriptors() {
  int count = 0;
  for (int number = 0; number < descriptor_limit; ++number) count += fcntl(number, F_GETFD) < 0;
  return count;
}

int descriptors_free_at_first = 0;

void hoard_descriptors(long spared) {
  rlimit limit{};
  getrlimit(RLIMIT_NOFILE, &limit);
  limit.rlim_cur = descriptor_limit;
  setrlimit(RLIMIT_NOFILE, &limit);
  descriptors_free_at_first = free_descriptors();
  for (long place = 0; place < descriptors_free_at_first - spared; ++place)
    hoard[place] = open("/dev/null", O_RDONLY);
  alarm(longest_shortage_seconds);
}

}  // namespace

void begin(std::string_view kind, long successes) {
  is_in_test = true;
  std::signal(SIGALRM, [](int) { relent(); });
  successes_left = successes;
  failures_left = kind == "allocation" ? 1 : kind == "memory" ? 4 : LONG_MAX;
  if (kind == "descriptor") hoard_descriptors(successes);
  const Kind chosen = kind == "descriptor" ? descriptor
                      : kind == "mapping"  ? mapping
                      : kind == "thread"   ? thread
                                           : allocation;
  __atomic_store_n(&failing, chosen, __ATOMIC_SEQ_CST);
}

void relent() {
  if (failing == mapping) __atomic_store_n(&failures_left, 0, __ATOMIC_SEQ_CST);
  for (std::atomic<int>& held : hoard) {
    if (const int number = held.exchange(0); number > 0) close(number);
  }
}

bool end() {
  relent();
  if (__atomic_exchange_n(&failing, none, __ATOMIC_SEQ_CST) != descriptor) return has_struck;
  constexpr int most_held_for_a_moment = 3;
  return successes_left < descriptors_free_at_first - free_descriptors() + most_held_for_a_moment;
}

InLibrary::InLibrary() { is_in_test = false; }
InLibrary::~InLibrary() { is_in_test = true; }

}  // namespace injected_faults

using injected_faults::strikes;

extern "C" [[gnu::visibility("default")]] UNCHECKED void* mmap(void* address, size_t size, int protection,
                                                               int flags, int file, off_t offset) {
  if (!strikes(injected_faults::mapping))
    return reinterpret_cast<void*>(syscall(SYS_mmap, address, size, protection, flags, file, offset));
  errno = ENOMEM;
  return MAP_FAILED;
}

extern "C" [[gnu::visibility("default")]] int pthread_create(pthread_t* made,
                                                             const pthread_attr_t* attributes,
                                                             void* (*body)(void*), void* argument) {
  static auto* const next = reinterpret_cast<decltype(pthread_create)*>(dlsym(RTLD_NEXT, "pthread_create"));
  return strikes(injected_faults::thread) ? EAGAIN : next(made, attributes, body, argument);
}

#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)

// The sanitizer owns malloc, and the library shares the program's operator new.
#pragma GCC visibility push(default)
void* operator new(std::size_t size) {
  while (strikes(injected_faults::allocation)) {
    if (std::get_new_handler() == nullptr) throw std::bad_alloc();
    std::get_new_handler()();
  }
  return std::malloc(size);
}
void* operator new[](std::size_t size) { return operator new(size); }
void* operator new(std::size_t size, const std::nothrow_t&) noexcept { return std::malloc(size); }
[[gnu::noinline]] void operator delete(void* memory) noexcept { std::free(memory); }
void operator delete[](void* memory) noexcept { operator delete(memory); }
void operator delete(void* memory, std::size_t) noexcept { operator delete(memory); }
void operator delete[](void* memory, std::size_t) noexcept { operator delete(memory); }
#pragma GCC visibility pop

#else

extern "C" void* __libc_malloc(size_t size);  // NOLINT(bugprone-reserved-identifier): glibc's own name

extern "C" [[gnu::visibility("default")]] void* malloc(size_t size) {
  if (!strikes(injected_faults::allocation)) return __libc_malloc(size);
  errno = ENOMEM;
  return nullptr;
}

#endif
