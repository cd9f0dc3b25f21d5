#pragma once

#include "base/fault.hpp"
#include "insight/wait_observer.hpp"

namespace plait {

// Decides when the observer hears of one wait. A short wait never reaches it, and reads no clock.
class Stall {
 public:
  // `all_polls` counts over all waits, so that a rank whose waits are all short is heard of too.
  Stall(insight::WaitObserver* observer, unsigned& all_polls)
      : observer_(observer), all_polls_(all_polls), is_measured_(observer && observer->measures_waits) {}
  Stall(const Stall&) = delete;
  ~Stall() {
    if (is_known_) [[unlikely]]
      unless_out_of_memory([this] { observer_->wait_ended(); });
  }

  // After each poll that left the wait unfinished.
  void polled(bool moved) {
    if (++all_polls_ % polls_per_report == 0 ||
        (is_measured_ && (++polls_ % polls_per_measure == 0 || (moved && is_known_)))) [[unlikely]]
      report(moved);
  }
  // Before and after a pause, which may be long if it gives the core away.
  void paused(bool yields) {
    if (is_measured_ && yields) [[unlikely]]
      report();
  }
  // Before and after a sleep.
  void report(bool moved = false) {
    if (observer_ == nullptr) return;
    is_known_ = true;
    unless_out_of_memory([&] { observer_->still_waiting(moved); });
  }

 private:
  static constexpr unsigned polls_per_report = 4096;
  static constexpr unsigned polls_per_measure = 64;

  insight::WaitObserver* observer_;
  unsigned& all_polls_;
  const bool is_measured_;
  bool is_known_ = false;
  unsigned polls_ = 0;
};

}  // namespace plait
