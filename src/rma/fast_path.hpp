// The parts of Window that a small operation on a neighbour passes through, inline.
#pragma once

#include "rma/window.hpp"

namespace plait::rma {

[[gnu::always_inline]] inline Window::Nearby Window::find_nearby(int rank, Count displacement,
                                                                 std::size_t bytes) {
  const Target* target = unsigned(rank) < targets_.size() ? targets_[rank].get() : nullptr;
  if (target == nullptr || !target->is_direct()) return {};
  Count offset = 0;
  if (__builtin_mul_overflow(displacement, target->unit, &offset) || offset < 0 ||
      Count(bytes) > target->size - offset)
    return {};
  if (!is_all_locked_ && target->epoch == Epoch::none && fence_epoch_ != FenceEpoch::used) return {};
  return {target->base + offset, &state_.neighbours.update_lock(target->place)};
}

// A direct operation is complete when it returns, but a later load could still pass its stores.
[[gnu::always_inline]] inline void Window::flush(Waiting& waiting, int rank, Completion completion) {
  check_rank(rank, "rank");
  const Target* target = targets_[rank].get();
  if (target == nullptr || !target->is_direct() || !(is_all_locked_ || target->epoch == Epoch::lock))
    return flush_slowly(waiting, rank, completion);
  if (completion == Completion::remote) std::atomic_thread_fence(std::memory_order_seq_cst);
  progress_now_and_then(waiting);
}

}  // namespace plait::rma
