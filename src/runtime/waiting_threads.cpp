#include "runtime/waiting_threads.hpp"

#include <utility>

namespace plait {

WaitingThreads::Wait::Wait(WaitingThreads& all, FunctionRef<bool> condition)
    : all_(all), condition_(condition) {
  all_.note_caller();
  all_.make_poller(*this);
}

WaitingThreads::Wait::~Wait() {
  all_.remove(*this);
  all_.leavers_ -= is_done_;
}

bool WaitingThreads::Wait::follow(std::mutex& held) {
  std::unique_lock lock(held, std::adopt_lock);
  const auto stands_by = [this] { return all_.successor_ == this && all_.successor_stands_by_; };
  while (!is_done_ && !polls()) {
    const std::size_t calls = all_.calls_in_a_row_;
    if (!stands_by()) {
      woken_.wait(lock);
    } else if (!woken_.wait_for(lock, tick, [&] { return !stands_by(); }) && all_.calls_in_a_row_ == calls) {
      all_.calls_in_a_row_ = 0;
      all_.successor_stands_by_ = false;
      if (all_.poller_ == nullptr) all_.make_poller(*this);
    }
  }
  lock.release();
  return is_done_;
}

void WaitingThreads::check_some_followers() {
  const Wait* first_checked = nullptr;
  for (int left = followers_per_check; left > 0 && !followers_.empty(); --left) {
    Wait& follower = followers_.front();
    if (&follower == first_checked) return;
    if (first_checked == nullptr) first_checked = &follower;
    followers_.push_back(follower);
    check(follower);
  }
}

void WaitingThreads::check_all_followers() {
  for (Wait& follower : followers_) check(follower);
}

void WaitingThreads::check(Wait& follower) {
  if (!follower.condition_()) return;
  remove(follower);
  follower.is_done_ = true;
  ++leavers_;
  follower.woken_.notify_one();
}

void WaitingThreads::note_departure(bool has_polled) {
  check_some_followers();
  if (has_polled) count_call();
  const bool is_streak = calls_in_a_row_ >= calls_of_streak;
  if (is_streak && has_polled) relieve_poller();
  if (poller_ != nullptr || followers_.empty() || (is_streak && successor_stands_by_)) return;

  Wait& next = successor_ != nullptr ? *successor_ : followers_.front();
  if (is_streak) {
    successor_ = &next;
    successor_stands_by_ = true;
  } else {
    make_poller(next);
  }
  next.woken_.notify_one();
}

void WaitingThreads::remove(Wait& wait) {
  wait.unlink();
  if (poller_ == &wait) poller_ = nullptr;
  if (successor_ != &wait) return;
  successor_ = nullptr;
  successor_stands_by_ = false;
}

// It finds out when it next has the mutex.
void WaitingThreads::relieve_poller() {
  if (poller_ == nullptr) return;
  successor_ = std::exchange(poller_, nullptr);
  successor_stands_by_ = false;
  followers_.push_back(*successor_);
}

void WaitingThreads::make_poller(Wait& wait) {
  remove(wait);
  relieve_poller();
  poller_ = &wait;
}

void WaitingThreads::note_caller() {
  if (std::exchange(caller_, std::this_thread::get_id()) != std::this_thread::get_id()) calls_in_a_row_ = 0;
}

void WaitingThreads::count_call() {
  note_caller();
  if (++calls_in_a_row_ == 1) first_call_ = Clock::now();
  if (calls_in_a_row_ == calls_of_streak && Clock::now() - first_call_ > tick) calls_in_a_row_ = 0;
}

}  // namespace plait
