#pragma once

#include <atomic>
#include <cstdint>
#include <optional>
#include <vector>

#include "comm/group.hpp"
#include "plait/transport.hpp"
#include "rma/update.hpp"

namespace plait::rma {

enum class LockType : std::uint8_t { shared, exclusive };

// The ranks of a window that reach each other's memory directly, and the words by which they synchronize.
// Each has a place, counted from 0. A rank that shares with nobody is a neighbourhood of one.
//
// A rank's window lock is a fair reader-writer ticket lock. Neighbours take it themselves, and its owner
// takes it for remote origins, so all wait in one line. Nothing here waits, but whatever ends a wait wakes.
class Neighbourhood {
 public:
  // A place in the line for a lock. It cannot be given up before the lock is granted.
  struct Ticket {
    LockType type;
    std::uint64_t requests_before;
  };

  static std::size_t bytes_for(int size);

  // `words` is zeroed, and as aligned as a page. `members` has ranks of the job.
  Neighbourhood(std::byte* words, Group members, int own_place, SharedMemory* waker);

  int size() const { return members_.size(); }
  int own_place() const { return own_place_; }
  // no_rank for a rank that is no neighbour.
  int place_of(int job_rank) const { return members_.rank_of(job_rank); }

  UpdateLock& update_lock(int place) const { return controls_[place].updates; }

  Ticket request_lock(int place, LockType type) const {
    return {type, controls_[place].requests.fetch_add(step_of(type))};
  }
  bool is_granted(int place, Ticket ticket) const {
    const std::uint64_t differing = controls_[place].releases.load() ^ ticket.requests_before;
    return (ticket.type == LockType::exclusive ? differing : std::uint32_t(differing)) == 0;
  }
  // Returns whether this rank waits for a lock too, for itself or for a remote origin.
  bool release_lock(int place, LockType type) const {
    controls_[place].releases.fetch_add(step_of(type));
    return controls_[place].waiters.load() != 0 && wake_waiters();
  }
  // These bracket the time in which a ticket is not granted. Look at it again after the first.
  void begin_waiting(int place) const;
  void end_waiting(int place) const;

  // For reports. A holder is a rank of the job.
  void note_holding(int place, bool holds) const {
    own_cell(place).holds.store(holds, std::memory_order_relaxed);
  }
  void note_remote_holder(std::optional<int> holder) const;
  std::optional<int> holder_of(int place) const;

  // The two ends of MPI_Win_post, and those of MPI_Win_complete.
  void post_to(int origin) const;
  bool has_posted(int target) const;
  void complete_at(int target) const;
  bool has_completed(int origin) const;

 private:
  // One rank's. Processors fetch lines in pairs, so words with different uses are two lines apart.
  struct Control {
    alignas(128) UpdateLock updates;
    alignas(128) std::atomic<std::uint64_t> requests;  // shared ones in the upper half
    std::atomic<std::uint64_t> releases;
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

  static std::uint64_t step_of(LockType type) {
    return type == LockType::shared ? std::uint64_t{1} << 32 : 1;
  }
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
};

}  // namespace plait::rma
