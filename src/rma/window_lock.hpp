#pragma once

#include <atomic>
#include <cstdint>
#include <optional>

#include "base/clock.hpp"

namespace plait::rma {

enum class LockType : std::uint8_t { shared, exclusive };

// One request for a WindowLock. It cannot be given up before it is granted.
struct LockClaim {
  LockType type;
  bool is_counted = false;  // a shared one keeps further exclusive ones out
  bool is_granted = false;
  std::uint32_t ticket = 0;           // the exclusive requests that came before it
  std::optional<Instant> deadline{};  // of a shared one's patience
};

// The reader-writer lock of MPI_Win_lock. It lies in shared memory, is free when zeroed, and never waits.
//
// Exclusive requests are granted in order, and a shared one lets those go first that came before it. But they
// may be waiting for a holder that in turn needs the asker, as when two ranks are in MPI_Win_lock_all. So its
// patience ends.
class WindowLock {
 public:
  static constexpr Duration patience = std::chrono::milliseconds(100);

  LockClaim request(LockType type) {
    return {.type = type, .ticket = type == LockType::exclusive ? tickets_.fetch_add(1) : tickets_.load()};
  }

  // Returns whether the claim is granted. `now` gives the time, and is called only where that matters.
  template <class Now>
  bool pursue(LockClaim& claim, const Now& now) {
    if (claim.is_granted) return true;
    const bool is_first_in_line = std::int32_t(served_.load() - claim.ticket) >= 0;
    if (claim.type == LockType::exclusive) {
      std::uint32_t free = 0;
      return claim.is_granted =
                 is_first_in_line && holders_ == free && holders_.compare_exchange_strong(free, writer);
    }
    if (claim.is_counted) return claim.is_granted = (holders_ & writer) == 0;
    if (!is_first_in_line) {
      if (!claim.deadline) claim.deadline = now() + patience;
      if (now() < *claim.deadline) return false;
    }
    claim.is_counted = true;
    claim.deadline.reset();
    return claim.is_granted = (holders_.fetch_add(1) & writer) == 0;
  }

  void release(LockType type) {
    if (type == LockType::exclusive) served_.store(served_.load() + 1, std::memory_order_release);
    holders_.fetch_sub(type == LockType::exclusive ? writer : 1);
  }

 private:
  static constexpr std::uint32_t writer = 1U << 31;

  std::atomic<std::uint32_t> tickets_;
  std::atomic<std::uint32_t> served_;
  std::atomic<std::uint32_t> holders_;  // the counted shared claims, and `writer`
};

}  // namespace plait::rma
