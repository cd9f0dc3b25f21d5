#pragma once

#include <exception>
#include <string_view>
#include <utility>

#include "base/clock.hpp"
#include "base/error.hpp"

namespace plait {

// Keeps what goes wrong where nothing may be thrown, until the end of a poll. A Shortage is thrown once, and
// starts a pause. Any other error lasts: its owner is broken.
class DeferredErrors {
 public:
  static constexpr std::chrono::milliseconds pause{50};

  // Returns whether `step` came to its end.
  template <class Step>
  bool attempt(const Step& step) noexcept {
    try {
      step();
      return true;
    } catch (const Shortage&) {
      if (!is_broken_) error_ = std::current_exception();
      retry_time_ = Clock::now() + pause;
    } catch (...) {
      if (!is_broken_) error_ = std::current_exception();
      is_broken_ = true;
    }
    return false;
  }
  // The same for a step that no request waits for, whose Shortage only starts the pause.
  template <class Step>
  bool attempt_quietly(const Step& step) noexcept {
    const std::exception_ptr earlier = error_;
    if (attempt(step)) return true;
    if (!is_broken_) error_ = earlier;
    return false;
  }
  // Keeps what fail_with_errno would throw.
  void add_errno(std::string_view action) noexcept {
    attempt([&] { fail_with_errno(action); });
  }

  bool empty() const { return !error_; }
  bool is_broken() const { return is_broken_; }
  // When the step that last met a shortage should be tried again.
  Instant retry_time() const { return retry_time_; }

  void rethrow() {
    if (error_) [[unlikely]]
      std::rethrow_exception(is_broken_ ? error_ : std::exchange(error_, nullptr));
  }

 private:
  std::exception_ptr error_;
  bool is_broken_ = false;
  Instant retry_time_;
};

}  // namespace plait
