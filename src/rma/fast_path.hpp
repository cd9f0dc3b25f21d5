// The parts of Window that a small operation passes through, inline.
#pragma once

#include "rma/window.hpp"

namespace plait::rma {

// The target is null unless the access is allowed, and needs no more care.
[[gnu::always_inline]] inline Window::Place Window::place_of(const Run& run) {
  Target* target = unsigned(run.rank) < targets_.size() ? targets_[run.rank].get() : nullptr;
  Count offset = 0;
  if (target == nullptr || __builtin_mul_overflow(run.displacement, target->unit, &offset) || offset < 0 ||
      Count(run.bytes) > target->size - offset)
    return {};
  if (!is_all_locked_ && target->epoch == Epoch::none) {
    if (fence_epoch_ == FenceEpoch::closed) return {};
    fence_epoch_ = FenceEpoch::used;
  }
  return {target, offset};
}

[[gnu::always_inline]] inline bool Window::try_put(const Run& run, const std::byte* data) {
  const auto [target, offset] = place_of(run);
  if (target == nullptr) return false;
  if (!target->is_direct()) return enlist(*target).try_put(offset, {data, run.bytes});
  copy_bytes(target->base + offset, data, run.bytes);
  return true;
}

[[gnu::always_inline]] inline bool Window::try_get(const Run& run, std::byte* result) {
  const auto [target, offset] = place_of(run);
  if (target == nullptr || !target->is_direct()) return false;
  copy_bytes(result, target->base + offset, run.bytes);
  return true;
}

[[gnu::always_inline]] inline bool Window::try_fetch(const Run& run, const Update& update,
                                                     const std::byte* operand, std::byte* result) {
  const auto [target, offset] = place_of(run);
  if (target == nullptr || result == operand) return false;
  if (!target->is_direct()) return enlist(*target).try_fetch(offset, update, {operand, run.bytes}, result);
  update_run(state_.update_lock(target->place), update, operand, target->base + offset, run.bytes, result);
  return true;
}

// For an operation on a remote target. The lock of MPI_Win_lock_all is asked for with the first one.
[[gnu::always_inline]] inline RemoteTarget& Window::enlist(Target& target) {
  if (is_lock_all_checked_ && !target.taken_lock) [[unlikely]]
    lock_for_all(target);
  if (!target.remote->ListHook<BusyTargets>::is_linked()) busy_targets_.push_back(*target.remote);
  return *target.remote;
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
