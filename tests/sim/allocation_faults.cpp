#include "tests/sim/allocation_faults.hpp"

#include <malloc.h>

#include <cstdlib>
#include <new>
#include <utility>

namespace plait::sim {
namespace {

int running_rank = RunningAs::nobody;
AllocationFault* current_fault = nullptr;

void* try_allocate(std::size_t size, std::align_val_t alignment = {}) {
  if (current_fault != nullptr && current_fault->strikes(running_rank)) return nullptr;
  return alignment == std::align_val_t{} ? std::malloc(size) : memalign(std::size_t(alignment), size);
}

void* or_throw(void* memory) { return memory != nullptr ? memory : throw std::bad_alloc(); }

}  // namespace

RunningAs::RunningAs(int rank) : outer_(std::exchange(running_rank, rank)) {}
RunningAs::~RunningAs() { running_rank = outer_; }

AllocationFault::AllocationFault(int rank, long successes, long failures)
    : rank_(rank), successes_(successes), failures_(failures) {
  current_fault = this;
}

AllocationFault::~AllocationFault() { current_fault = nullptr; }

bool AllocationFault::strikes(int rank) {
  if (rank != rank_ || successes_-- > 0 || failures_-- <= 0) return false;
  return has_struck_ = true;
}

}  // namespace plait::sim

// A sanitizer replaces each form on its own, so all are needed.
using plait::sim::or_throw, plait::sim::try_allocate;
using std::align_val_t, std::nothrow_t, std::size_t;

void* operator new(size_t size) { return or_throw(try_allocate(size)); }
void* operator new[](size_t size) { return or_throw(try_allocate(size)); }
void* operator new(size_t size, align_val_t alignment) { return or_throw(try_allocate(size, alignment)); }
void* operator new[](size_t size, align_val_t alignment) { return or_throw(try_allocate(size, alignment)); }
void* operator new(size_t size, const nothrow_t&) noexcept { return try_allocate(size); }
void* operator new[](size_t size, const nothrow_t&) noexcept { return try_allocate(size); }

[[gnu::noinline]] void operator delete(void* memory) noexcept { std::free(memory); }
void operator delete[](void* memory) noexcept { operator delete(memory); }
void operator delete(void* memory, size_t) noexcept { operator delete(memory); }
void operator delete[](void* memory, size_t) noexcept { operator delete(memory); }
void operator delete(void* memory, align_val_t) noexcept { operator delete(memory); }
void operator delete[](void* memory, align_val_t) noexcept { operator delete(memory); }
void operator delete(void* memory, size_t, align_val_t) noexcept { operator delete(memory); }
void operator delete[](void* memory, size_t, align_val_t) noexcept { operator delete(memory); }
