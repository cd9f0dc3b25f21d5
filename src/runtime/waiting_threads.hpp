#pragma once

#include <condition_variable>
#include <cstddef>
#include <mutex>
#include <thread>

#include "base/clock.hpp"
#include "base/function_ref.hpp"
#include "base/intrusive_list.hpp"

namespace plait {

// Decides which of the program's waiting threads polls. The others follow: they sleep until it finds their
// condition true. Everything here is under the driver's mutex.
//
// The newest wait polls, since it is likely to end first. When that thread leaves, a follower takes over at
// once. But a thread that keeps coming back would then wake one with each message, so the follower only
// stands by, and takes over when the calls stop.
class WaitingThreads {
 public:
  // One thread's wait. It begins as the poller.
  class Wait : public ListHook<> {
   public:
    Wait(WaitingThreads& all, FunctionRef<bool> condition);
    Wait(const Wait&) = delete;
    ~Wait();

    bool polls() const { return all_.poller_ == this; }
    // Sleeps until the condition has held, which gives true, or until this thread must poll again.
    bool follow(std::mutex& held);

   private:
    friend class WaitingThreads;

    WaitingThreads& all_;
    const FunctionRef<bool> condition_;
    bool is_done_ = false;
    std::condition_variable woken_;
  };

  bool empty() const { return poller_ == nullptr && followers_.empty(); }
  // Whether a follower has been woken to leave, and has not run yet.
  bool has_leavers() const { return leavers_ != 0; }

  // Both wake the followers whose condition holds. The first looks at a few, and at the next few next time.
  void check_some_followers();
  void check_all_followers();

  // The calling thread is about to leave the engine to others.
  void note_departure(bool has_polled);

 private:
  static constexpr int followers_per_check = 4;
  // So many calls of one thread that poll, within a tick, begin a streak. A tick without any ends it.
  static constexpr unsigned calls_of_streak = 4;
  static constexpr Duration tick = std::chrono::microseconds(250);

  void check(Wait& follower);
  void remove(Wait& wait);
  void relieve_poller();
  void make_poller(Wait& wait);
  void note_caller();
  void count_call();

  Wait* poller_ = nullptr;
  IntrusiveList<Wait> followers_;
  Wait* successor_ = nullptr;  // the follower that polled last, if it still waits
  bool successor_stands_by_ = false;
  int leavers_ = 0;

  std::thread::id caller_;
  std::size_t calls_in_a_row_ = 0;
  Instant first_call_{};
};

}  // namespace plait
