// The parts of Window that a small put or get to a neighbour passes through, inline.
#pragma once

#include "rma/window.hpp"

namespace plait::rma {

[[gnu::always_inline]] inline Window::Target& Window::accessed(const Location& at) {
  check_rank(at.rank, "target_rank");
  Target& target = target_at(at.rank);
  if (!is_all_locked_ && target.epoch == Epoch::none) enter_fence_epoch(at);
  return target;
}

// The result's base is an offset into the target's window.
[[gnu::always_inline]] inline Buffer Window::locate(const Target& target, const Location& at) const {
  Count offset = 0;
  if (__builtin_mul_overflow(at.displacement, target.unit, &offset)) [[unlikely]]
    refuse_displacement(at);
  const Buffer access = at.layout.buffer(Layout::displaced(nullptr, offset), at.count);
  const Count first = offset_of(access);
  if (!access.is_dense() || first < 0 || Count(access.bytes) > target.size - first) [[unlikely]]
    check_reach({at.rank, at.displacement, at.count, at.layout}, {access.base, access.bytes, access.layout});
  return access;
}

[[gnu::always_inline]] inline void Window::put(Waiting& waiting, const Buffer& data, const Location& at,
                                               Request* request) {
  Target& target = accessed(at);
  const Buffer there = locate(target, at);
  if (data.bytes > there.bytes) [[unlikely]]
    refuse_sizes("origin", data.bytes, "target", there.bytes);
  if (!target.is_direct())
    return issue(waiting, target,
                 {RecordKind::put, {}, {there.base, data.bytes, there.layout}, data, {}, request});
  copy_directly(data, placed_at(target.base, there), data.bytes);
  end_at_once(request);
}

[[gnu::always_inline]] inline void Window::get(Waiting& waiting, const Buffer& result, const Location& at,
                                               Request* request) {
  Target& target = accessed(at);
  const Buffer there = locate(target, at);
  if (there.bytes > result.bytes) [[unlikely]]
    refuse_sizes("target", there.bytes, "origin", result.bytes);
  if (!target.is_direct()) return issue(waiting, target, {RecordKind::get, {}, there, {}, result, request});
  copy_directly(placed_at(target.base, there), result, there.bytes);
  end_at_once(request);
}

[[gnu::always_inline]] inline void Window::accumulate(Waiting& waiting, const Update& update,
                                                      const Buffer& operand, const Buffer* result,
                                                      const Location& at, Request* request) {
  Target& target = accessed(at);
  Buffer there = locate(target, at);
  if (operand.bytes > there.bytes) refuse_sizes("origin", operand.bytes, "target", there.bytes);
  if (result == nullptr) {
    there.bytes = operand.bytes;
  } else if (there.bytes > result->bytes) {
    refuse_sizes("target", there.bytes, "result", result->bytes);
  } else if (update.has_operand() && there.bytes > operand.bytes) {
    refuse_sizes("target", there.bytes, "origin", operand.bytes);
  }
  const Buffer fetched = result != nullptr ? *result : Buffer{};
  if (!target.is_direct()) {
    const RecordKind kind = result != nullptr ? RecordKind::get_accumulate : RecordKind::accumulate;
    return issue(waiting, target, {kind, update, there, operand, fetched, request});
  }
  update_all(state_.neighbours.update_lock(target.place), update, operand, placed_at(target.base, there),
             fetched, there.bytes);
  end_at_once(request);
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
