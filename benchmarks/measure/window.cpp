#include "benchmarks/measure/window.hpp"

#include <algorithm>
#include <exception>
#include <new>

#include "benchmarks/measure/refusal.hpp"

namespace plait::bench {

Window::Window(const Team& team, std::size_t bytes, Memory memory, Epochs epochs)
    : team_(team), epochs_(epochs), bytes_(bytes) {
  leave_out_if_refused(team_, make(memory), "make a window");
  if (epochs_ == Epochs::lock_all) MPI_Win_lock_all(0, handle_);
  visit([](std::span<std::byte> own) { std::ranges::fill(own, std::byte{0}); });
  if (epochs_ == Epochs::fences) MPI_Win_fence(MPI_MODE_NOPRECEDE, handle_);
  MPI_Barrier(team_.comm);
}

Window::~Window() {
  // A rank that found a fault is alone on its way to MPI_Abort, and would wait here for ever.
  if (std::uncaught_exceptions() > 0) return;
  if (epochs_ == Epochs::lock_all) MPI_Win_unlock_all(handle_);
  if (epochs_ == Epochs::fences) MPI_Win_fence(MPI_MODE_NOSUCCEED, handle_);
  MPI_Win_free(&handle_);
}

int Window::make(Memory memory) {
  // Whole cache lines: MPICH 4.0 misplaces a part that follows one of an odd length.
  const std::size_t length = (bytes_ + 63) / 64 * 64;
  const ReturningErrors returning(team_.comm);
  if (memory == Memory::allocated) {
    return MPI_Win_allocate(static_cast<MPI_Aint>(length), 1, MPI_INFO_NULL, team_.comm, &base_, &handle_);
  }
  own_memory_.reset(base_ = std::malloc(length));
  if (base_ == nullptr && length > 0) throw std::bad_alloc();
  return MPI_Win_create(base_, static_cast<MPI_Aint>(length), 1, MPI_INFO_NULL, team_.comm, &handle_);
}

void Window::visit(const std::function<void(std::span<std::byte>)>& use) const {
  if (epochs_ == Epochs::single_locks) MPI_Win_lock(MPI_LOCK_EXCLUSIVE, team_.rank, 0, handle_);
  if (epochs_ == Epochs::lock_all) MPI_Win_sync(handle_);
  use({static_cast<std::byte*>(base_), bytes_});
  if (epochs_ == Epochs::lock_all) MPI_Win_sync(handle_);
  if (epochs_ == Epochs::single_locks) MPI_Win_unlock(team_.rank, handle_);
}

}  // namespace plait::bench
