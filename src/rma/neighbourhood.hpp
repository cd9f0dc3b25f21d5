#pragma once

#include <atomic>
#include <cstdint>
#include <optional>
#include <vector>

#include "comm/group.hpp"
#include "plait/transport.hpp"
#include "rma/update.hpp"
#include "rma/window_lock.hpp"

namespace plait::rma {

// The ranks of a window that reach each other's memory directly, and the words by which they synchronize.
// Each has a place, counted from 0. A rank that shares with nobody is a neighbourhood of one.
//
// Neighbours take a rank's window lock themselves, and its owner takes it for remote origins, so all wait in
// one line. Nothing here waits, but whatever ends a wait wakes.
class Neighbourhood {
 public:
  static std::size_t bytes_for(int size);

  // `words` is zeroed, and as aligned as a page. `members` has ranks of the job.
  Neighbourhood(std::byte* words, Group members, int own_place, SharedMemory* waker);

  int size() const { return members_.size(); }
  int own_place() const { return own_place_; }
  // no_rank for a rank that is no neighbour.
  int place_of(int job_rank) const { return members_.rank_of(job_rank); }

  std::atomic<bool>& update_word(int place) const { return controls_[place].is_updated; }

  WindowLock& window_lock(int place) const { return controls_[place].lock; }
  // Returns whether this rank waits for a lock too, for itself or for a remote origin.
  bool release_lock(int place, LockType type) const {
    window_lock(place).release(type);
    return controls_[place].waiters.load() != 0 && wake_waiters();
  }
  // These bracket the time in which a claim is not granted. Pursue it again after the first.
  void begin_waiting(int place) const;
  void end_waiting(int place) const;

  // For reports. A holder is a rank of the job.
  void note_holding(int place, bool holds) const {
    own_cell(place).holds.store(holds, std::memory_order_relaxed);
  }
  void note_remote_holder(std::optional<int> holder) const;
  std::optional<int> holder_of(int place) const;

  // A barrier, for a window that has no other ranks.
  void reach_fence();
  bool has_reached_fence(int place) const {
    return std::int32_t(controls_[place].fences.load() - fences_) >= 0;
  }

  // The two ends of MPI_Win_post, and those of MPI_Win_complete.
  void post_to(int origin) const;
  bool has_posted(int target) const;
  void complete_at(int target) const;
  bool has_completed(int origin) const;

 private:
  // One rank's. Processors fetch lines in pairs, so words with different uses are two lines apart.
  struct Control {
    alignas(128) std::atomic<bool> is_updated;  // see UpdateLock
    alignas(128) std::atomic<std::uint32_t> fences;
    alignas(128) WindowLock lock;
    std::atomic<std::uint32_t> waiters;  // for this lock
    std::atomic<int> remote_holder;      // plus 1
    std::atomic<std::uint32_t> waits;    // of this rank, for any lock
  };
  // What one rank tells another. The counts wrap; neither gets more than one ahead of its counterpart.
  struct Cell {
    std::atomic<std::uint8_t> posts;
    std::atomic<std::uint8_t> completions;
    std::atomic<bool> holds;
  };

  static std::size_t row_bytes(int size);
  Cell& own_cell(int to) const { return own_row_[to]; }
  Cell& cell(int from, int to) const;
  bool wake_waiters() const;
  void wake(int place) const;

  Control* controls_;
  Group members_;
  int own_place_;
  Cell* own_row_ = &cell(own_place_, 0);
  SharedMemory* waker_;
  std::uint32_t fences_ = 0;
};

}  // namespace plait::rma
