#pragma once

#include <atomic>
#include <mutex>
#include <thread>

#include "runtime/driver.hpp"

namespace plait {

// Runs the engine while the program stays away from it with work outstanding, or with a window that peers
// may access. It looks at the program's presence once a millisecond while there has been work lately, and
// otherwise a few times a second. Once it has the engine, it sleeps until a transport wakes it.
class ProgressThread {
 public:
  explicit ProgressThread(Driver& driver);
  // Joins the thread, which must have been asked to stop.
  ~ProgressThread();

  // The program leaves with work outstanding. Each side sets its flag and then reads the other's.
  void note_work() {
    if (!driver_.has_told_of_work_.load(std::memory_order_relaxed)) driver_.has_told_of_work_ = true;
    if (dozes_) [[unlikely]]
      rouse();
  }

  // The program leaves an engine that serves its peers. `was_asked` if one has asked since the last time.
  void note_service(bool was_asked) {
    has_seen_service_.store(true, std::memory_order_relaxed);
    if (was_asked) has_seen_request_.store(true, std::memory_order_relaxed);
    if (dozes_.load(std::memory_order_relaxed)) [[unlikely]]
      rouse();
  }

  // Whether the program should progress as it leaves. One that is always in some call, and never waits or
  // tests, gives this thread no chance to serve its windows.
  bool asks_for_turn() {
    const unsigned calls = calls_until_turn_.load(std::memory_order_relaxed);
    if (calls == 0) return false;
    calls_until_turn_.store(calls == 1 ? calls_per_turn : calls - 1, std::memory_order_relaxed);
    return calls == 1;
  }

  // Rails that can fail need an owner during a long absence, even with no work: to resend, and to reconnect.
  void note_rails() { driver_.has_told_of_rails_.store(true, std::memory_order_relaxed); }

  // For a thread that has the mutex and finds this one to be the engine's owner.
  void evict();
  void ask_to_stop();

 private:
  static constexpr unsigned calls_per_turn = 128;

  void rouse();
  void run();
  bool stays_away(std::uint32_t presence);
  // With `stays`, it keeps the engine until the program returns, even if no work is left.
  void take_over(std::uint32_t presence, bool stays);
  void serve(std::unique_lock<std::mutex>& held, bool stays);
  void give_engine_back();

  Driver& driver_;
  Sleep sleep_;
  std::atomic<bool> has_seen_service_ = false;
  std::atomic<bool> has_seen_request_ = false;
  std::atomic<unsigned> calls_until_turn_ = 0;  // 0 while the program progresses by itself
  std::atomic<bool> dozes_ = false;
  std::atomic<bool> stops_ = false;
  bool is_armed_ = false;  // under the mutex
  std::thread thread_;
};

}  // namespace plait
