// How the program's threads wait. Of several, one polls the engine and the others follow.
#include <algorithm>
#include <utility>

#include "runtime/driver.hpp"
#include "runtime/memory_reserve.hpp"

namespace plait {
namespace {

// A program that tests in a loop may be keeping its peer from a core that they share.
constexpr unsigned reports_per_yield = 64;
constexpr Duration longest_sleep = std::chrono::seconds(1);

}  // namespace

void Driver::report_idle_tests() {
  unsigned stride = 1;
  if (observer_ != nullptr) unless_out_of_memory([&] { stride = observer_->polled_in_vain(); });
  tests_until_report_ = options_.crowded ? 1 : stride;
  if (++reports_of_tests_ % reports_per_yield != 0 && !options_.crowded) return;
  Stall stall(observer_, polls_);
  stall.paused(true);
  if (options_.many_threads) {
    call_program([] { sched_yield(); });
  } else {
    sched_yield();
  }
  stall.paused(true);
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
  return sleep_.prepare(engine_, options_.fence_for_peers);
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
  Follower self(done);
  if (has_poller_) {
    stall.report();
    wake_followers();
    if (std::exchange(poller_sleeps_, false)) sleep_.interrupt();
    followers_.push_back(self);
    std::unique_lock held(mutex_, std::adopt_lock);
    self.woken.wait(held, [&] { return self.is_done || !has_poller_; });
    held.release();
    self.unlink();
    stall.report();
  }
  // Whoever leaves passes the polling on, even after an error.
  struct Succession {
    ~Succession() {
      if (polled) driver.has_poller_ = false;
      if (!driver.has_poller_ && !driver.followers_.empty()) driver.followers_.front().woken.notify_one();
    }
    Driver& driver;
    bool polled;
  };
  const Succession succession{*this, !self.is_done};
  if (!self.is_done) poll_for_all(done, stall);
}

void Driver::poll_for_all(FunctionRef<bool> done, Stall& stall) {
  has_poller_ = true;
  backoff_.renew();
  while (true) {
    const bool moved = engine_.progress();
    wake_followers();
    if (done()) return;
    stall.polled(moved);
    stall.paused(backoff_.yields());
    // A follower that was woken, or a thread at the door, may need this very core.
    const bool is_in_the_way = contenders_.load(std::memory_order_relaxed) != 0 ||
                               std::ranges::any_of(followers_, &Follower::is_done);
    mutex_.unlock();
    if (moved) backoff_.renew();
    if (is_in_the_way) sched_yield();
    const bool stays_awake = backoff_.pause();
    mutex_.lock();
    stall.paused(backoff_.yields());
    if (stays_awake) continue;

    const bool may_sleep = prepare_to_sleep(stall);
    wake_followers();
    const bool is_done = done();
    if (may_sleep && !is_done) {
      poller_sleeps_ = true;
      mutex_.unlock();
      sleep_.sleep();
      mutex_.lock();
      poller_sleeps_ = false;
    }
    stall.report(!may_sleep);
    engine_.disarm();
    if (is_done) return;
  }
}

void Driver::wake_followers() {
  for (Follower& follower : followers_) {
    if (follower.is_done || !follower.done()) continue;
    follower.is_done = true;
    follower.woken.notify_one();
  }
}

}  // namespace plait
