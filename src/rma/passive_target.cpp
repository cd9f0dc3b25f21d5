// Locks and flushes. A remote lock is asked for along with the operations, so that a short epoch takes one
// round trip. A lock on memory that this rank can load from is held when the call returns.
#include <algorithm>

#include "rma/awaited.hpp"
#include "rma/window.hpp"

namespace plait::rma {

[[gnu::always_inline]] inline void Window::take_lock(Waiting& waiting, Target& target, int rank,
                                                     LockType type) {
  if (!state_.protocol.pending_locks.empty()) await_pending_locks(waiting);
  target.taken_lock = type;
  if (!target.is_direct()) return ask_for_lock(waiting, *target.remote, type);
  LockClaim claim = state_.neighbours.window_lock(target.place).request(type);
  if (!state_.pursue(target.place, claim)) await_lock(waiting, target.place, rank, claim);
  state_.neighbours.note_holding(target.place, true);
}

void Window::ask_for_lock(Waiting& waiting, RemoteTarget& remote, LockType type) {
  remote.lock(type);
  busy_targets_.push_back(remote);
  if (state_.flavor == Flavor::shared) remote.await(waiting, remote.flush());
}

void Window::await_lock(Waiting& waiting, int place, int rank, LockClaim claim) {
  const Neighbourhood& neighbours = state_.neighbours;
  const auto cause = [&] {
    return WaitCause{{awaited_lock(state_, claim.type, state_.job_rank(rank), neighbours.holder_of(place))}};
  };
  neighbours.begin_waiting(place);
  waiting.wait_until([&] { return is_broken() || state_.pursue(place, claim); }, cause);
  neighbours.end_waiting(place);
  if (claim.is_granted) return;
  targets_[rank]->taken_lock.reset();
  raise(state_.breakage);
}

// A thread gets its locks in the order in which it asks, since programs avoid deadlock by that order.
void Window::await_pending_locks(Waiting& waiting) {
  const auto& pending = state_.protocol.pending_locks;
  const std::thread::id thread = std::this_thread::get_id();
  for (RemoteTarget& earlier : pending) {
    if (earlier.locking_thread() == thread) earlier.flush();
  }
  const unsigned shortages = state_.engine().failures().shortages();
  const auto first_own = [&] {
    return std::ranges::find_if(pending, [&](RemoteTarget& earlier) {
      return earlier.locking_thread() == thread && !earlier.has_reached(RemoteTarget::never, shortages);
    });
  };
  const auto cause = [&] {
    return first_own() != pending.end() ? WaitCause{{first_own()->awaited()}} : WaitCause{};
  };
  waiting.wait_until([&] { return first_own() == pending.end(); }, cause);
}

[[gnu::always_inline]] inline void Window::release_lock(Waiting& waiting, Target& target) {
  const std::optional<LockType> type = std::exchange(target.taken_lock, std::nullopt);
  if (!type) return std::atomic_thread_fence(std::memory_order_seq_cst);
  if (!target.is_direct()) {
    busy_targets_.push_back(*target.remote);
    return target.remote->unlock();
  }
  state_.neighbours.note_holding(target.place, false);
  if (state_.neighbours.release_lock(target.place, *type)) waiting.poll();
}

void Window::lock(Waiting& waiting, LockType type, int rank, bool is_checked) {
  check_rank(rank, "rank");
  Target& target = target_at(rank);
  if (target.epoch != Epoch::none || is_closed_ || is_all_locked_ || started_ ||
      fence_epoch_ == FenceEpoch::used) [[unlikely]]
    refuse_lock(rank);
  fence_epoch_ = FenceEpoch::closed;
  target.epoch = Epoch::lock;
  ++locks_;
  if (is_checked) take_lock(waiting, target, rank, type);
}

void Window::refuse_lock(int rank) const {
  const std::string action = fmt::format("lock rank {}", rank);
  if (targets_[rank]->epoch != Epoch::lock) refuse_open_access(action);
  refuse_call(action, "it has locked that rank already; call MPI_Win_unlock first");
}

void Window::unlock(Waiting& waiting, int rank) {
  check_rank(rank, "rank");
  Target& target = target_at(rank);
  if (target.epoch != Epoch::lock)
    refuse_call(fmt::format("unlock rank {}", rank), "it has not locked that rank with MPI_Win_lock");
  target.epoch = Epoch::none;
  --locks_;
  release_lock(waiting, target);
  if (target.is_direct()) return progress_now_and_then(waiting);
  Expected expected{target.remote.get(), target.remote->flush()};
  expected.mark.needs_sending = true;
  raise(await_all(waiting, {&expected, 1}));
}

void Window::lock_all(Waiting& waiting, bool is_checked) {
  refuse_open_access("lock all ranks");
  if (is_checked) {
    // If this throws, no lock has been taken.
    std::vector<int> loadable = ranks_in(state_.memory->sharers);
    for (const int rank : loadable) target_at(rank);
    locked_for_all_ = std::move(loadable);
    for (const int rank : locked_for_all_) take_lock(waiting, *targets_[rank], rank, LockType::shared);
  }
  fence_epoch_ = FenceEpoch::closed;
  is_all_locked_ = true;
  is_lock_all_checked_ = is_checked;
}

void Window::lock_for_all(Target& target) {
  locked_for_all_.push_back(target.remote->rank());
  target.taken_lock = LockType::shared;
  target.remote->lock(LockType::shared);
}

void Window::unlock_all(Waiting& waiting) {
  if (!is_all_locked_) refuse_call("unlock all ranks", "it has not called MPI_Win_lock_all");
  is_all_locked_ = is_lock_all_checked_ = false;
  for (const int rank : std::exchange(locked_for_all_, {})) release_lock(waiting, *targets_[rank]);
  std::atomic_thread_fence(std::memory_order_seq_cst);
  raise(settle_busy_targets(waiting, Completion::remote));
  progress_now_and_then(waiting);
}

void Window::flush_slowly(Waiting& waiting, int rank, Completion completion) {
  const Target* target = targets_[rank].get();
  if (!is_all_locked_ && (target == nullptr || target->epoch != Epoch::lock)) {
    refuse_call(fmt::format("flush rank {}", rank),
                "that rank is not locked; call MPI_Win_lock or MPI_Win_lock_all first");
  }
  if (target == nullptr) return progress_now_and_then(waiting);
  RemoteTarget& remote = *target->remote;
  const Expected expected{&remote,
                          completion == Completion::remote ? remote.flush() : remote.flush_locally()};
  raise(await_all(waiting, {&expected, 1}));
}

void Window::flush_all(Waiting& waiting, Completion completion) {
  if (!is_all_locked_ && locks_ == 0 && locks_of_nobody == 0)
    refuse_call("flush", "no rank is locked; call MPI_Win_lock or MPI_Win_lock_all first");
  if (completion == Completion::remote) std::atomic_thread_fence(std::memory_order_seq_cst);
  raise(settle_busy_targets(waiting, completion));
  progress_now_and_then(waiting);
}

void Window::sync(Waiting& waiting) {
  progress_now_and_then(waiting);
  std::atomic_thread_fence(std::memory_order_seq_cst);
}

}  // namespace plait::rma
