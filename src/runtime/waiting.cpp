// How the program's threads wait. Of several, one polls the engine and the others follow.
#include <algorithm>
#include <utility>

#include "runtime/driver.hpp"
#include "runtime/memory_reserve.hpp"

namespace plait {
namespace {

// A program that tests in a loop may be keeping its peer from a core that they share.
constexpr unsigned polls_per_yield = 2048;
constexpr unsigned most_reports_per_yield = 64;
constexpr int most_polls_to_catch_up = 16;
constexpr Duration longest_sleep = std::chrono::seconds(1);

}  // namespace

bool Driver::poll_and_report() {
  note_own_turn();
  if (engine_.progress()) {
    catch_up();
    end_long_stride();
    return true;
  }
  uses_network_ |= engine_.has_rails_that_can_fail();
  unsigned stride = 1;
  if (observer_ != nullptr) unless_out_of_memory([&] { stride = observer_->polled_in_vain(); });
  if (!host_.crowded) {
    // A loop that is still quick, and has found nothing, is sampled the more rarely.
    const unsigned factor = options_.many_threads ? 1 : std::min(std::exchange(stride_, stride), stride);
    unreported_polls_ = stride * factor - 1;
    polls_since_yield_ += std::max(unreported_polls_, polls_per_yield / most_reports_per_yield);
    if (polls_since_yield_ < polls_per_yield && !waiting_.has_leavers()) return false;
    polls_since_yield_ = 0;
  }
  Stall stall(observer_, polls_);
  stall.paused(true);
  if (options_.many_threads) {
    call_program([] { sched_yield(); });
  } else {
    sched_yield();
  }
  stall.paused(true);
  return false;
}

// After a poll that moved something, where the next may be far off. One takes little from a ring.
void Driver::catch_up() noexcept {
  for (int polls = 1; polls < most_polls_to_catch_up && engine_.progress_on_preferred_transport();) ++polls;
}

// The loop may be over, and the next tests far apart.
void Driver::end_long_stride() {
  if (stride_ > 1) unreported_polls_ = std::min(unreported_polls_, std::exchange(stride_, 1) - 1);
}

void Driver::wait(FunctionRef<bool> done) {
  if (options_.many_threads) {
    wait_among_threads(done);
  } else {
    wait_alone(done);
  }
  note_own_turn();
}

bool Driver::prepare_to_sleep(Stall& stall) {
  fill_memory_reserve();
  sleep_.reset(longest_sleep);
  stall.report();
  if (observer_ != nullptr) unless_out_of_memory([&] { observer_->prepare_to_sleep(sleep_); });
  return sleep_.prepare(engine_, host_.fence_for_peers);
}

void Driver::wait_alone(FunctionRef<bool> done) {
  Stall stall(observer_, polls_);
  backoff_.renew();
  while (true) {
    const bool moved = engine_.progress();
    if (done()) return;
    stall.polled(moved);
    if (moved) {
      backoff_.renew();
      continue;
    }
    stall.paused(backoff_.yields());
    if (backoff_.pause()) {
      stall.paused(backoff_.yields());
      continue;
    }
    const bool may_sleep = prepare_to_sleep(stall);
    const bool is_done = done();
    if (may_sleep && !is_done) sleep_.sleep();
    stall.report(!may_sleep);
    engine_.disarm();
    if (is_done) return;
  }
}

void Driver::wait_for_outsider(int descriptor, FunctionRef<bool> done) {
  Stall stall(observer_, polls_);
  bool is_done = done();
  while (!is_done) {
    while (engine_.progress()) {
    }
    if (done()) return;
    const bool may_sleep = prepare_to_sleep(stall);
    sleep_.watch(descriptor, POLLIN);
    is_done = done();
    if (may_sleep && !is_done) sleep_.sleep();
    engine_.disarm();
  }
}

void Driver::wait_among_threads(FunctionRef<bool> done) {
  Stall stall(observer_, polls_);
  WaitingThreads::Wait self(waiting_, done);
  interrupt_sleeper();
  // One that takes over again may have been woken on the core of the thread that has just left.
  for (bool has_followed = false; !poll_for_all(self, done, stall, has_followed); has_followed = true) {
    stall.report();
    const bool is_done = self.follow(mutex_);
    stall.report();
    if (is_done) return;
  }
}

// Returns false if another thread has taken the polling over.
bool Driver::poll_for_all(WaitingThreads::Wait& self, FunctionRef<bool> done, Stall& stall, bool gives_way) {
  WaitBackoff backoff = backoff_;  // a copy, since it is used without the mutex
  backoff.renew();
  while (self.polls()) {
    const bool moved = engine_.progress();
    if (!self.polls()) break;  // a user operation has let other threads in
    // After a yield the next poll may be a time slice away.
    backoff.yields() ? waiting_.check_all_followers() : waiting_.check_some_followers();
    if (done()) return true;
    stall.polled(moved);
    stall.paused(backoff.yields());
    // A follower that was woken, or a thread at the door, may need this very core.
    const bool is_in_the_way = (gives_way && !backoff.yields()) || has_sleeper_ || waiting_.has_leavers() ||
                               contenders_.load(std::memory_order_relaxed) != 0;
    mutex_.unlock();
    if (moved) backoff.renew();
    if (is_in_the_way) sched_yield();
    const bool stays_awake = backoff.pause();
    lock();
    backoff_.learn_from(backoff);
    stall.paused(backoff.yields());
    if (!stays_awake && self.polls() && !has_sleeper_ && sleep_for_all(done, stall)) return true;
  }
  return false;
}

// Returns whether the last look before the sleep ended the wait.
bool Driver::sleep_for_all(FunctionRef<bool> done, Stall& stall) {
  has_sleeper_ = true;
  sleeper_is_interrupted_ = false;
  const bool may_sleep = prepare_to_sleep(stall);  // never after a user operation
  if (may_sleep) waiting_.check_all_followers();
  const bool is_done = may_sleep && done();
  if (may_sleep && !is_done) {
    mutex_.unlock();
    sleep_.sleep();
    lock();
  }
  has_sleeper_ = false;
  stall.report(!may_sleep);
  engine_.disarm();
  return is_done;
}

void Driver::interrupt_sleeper() {
  if (has_sleeper_ && !std::exchange(sleeper_is_interrupted_, true)) sleep_.interrupt();
}

}  // namespace plait
