#include "runtime/final_flush.hpp"

#include <pthread.h>

#include <array>
#include <atomic>
#include <cstdio>
#include <ctime>

#include "runtime/fortran_runtimes.hpp"

namespace plait {
namespace {

constexpr time_t most_seconds_of_flushing = 2;
// Each locked file holds one thread up, and the others go on with the rest.
constexpr std::size_t flushing_threads = 6;
constexpr int highest_unit_or_descriptor = 65535;

// Threads that are held up outlive the call that started them, so what they share is static.
std::atomic_flag c_files_are_taken;
std::atomic_flag all_units_are_taken;
std::atomic<int> next_number = 0;

void* flush_what_is_left(void*) {
  if (!c_files_are_taken.test_and_set()) std::fflush(nullptr);
  const FortranRuntimes fortran;
  if (!all_units_are_taken.test_and_set()) fortran.flush_all_units();
  if (!fortran.can_flush_single_units()) return nullptr;
  for (int number = next_number++; number <= highest_unit_or_descriptor; number = next_number++)
    fortran.flush_units_of(number);
  return nullptr;
}

void flush_on_other_threads() {
  timespec deadline{};
  clock_gettime(CLOCK_REALTIME, &deadline);
  deadline.tv_sec += most_seconds_of_flushing;
  std::array<pthread_t, flushing_threads> threads{};
  std::size_t started = 0;
  while (started < threads.size() &&
         pthread_create(&threads[started], nullptr, flush_what_is_left, nullptr) == 0) {
    ++started;
  }
  if (started == 0) std::fflush(nullptr);
  for (std::size_t index = 0; index < started; ++index)
    pthread_timedjoin_np(threads[index], nullptr, &deadline);
}

}  // namespace

void flush_files_before_abort() noexcept {
  // A second thread that aborts waits here, or it would end the process under the first one's writes.
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, flush_on_other_threads);
}

}  // namespace plait
