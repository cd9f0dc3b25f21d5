#include "transports/tcp/alarm.hpp"

#include <sys/timerfd.h>

#include <algorithm>
#include <utility>

#include "base/error.hpp"

namespace plait::tcp {

Alarm::Alarm(Poller& poller) : timer_(poller, [this] { rang_ = true; }) {
  const int timer = checked(timerfd_create(CLOCK_MONOTONIC, TFD_NONBLOCK | TFD_CLOEXEC), "create a timer");
  timer_.open(FileDescriptor(timer), EPOLLIN);
}

void Alarm::ring_by(Instant time) {
  due_ = std::min(due_, time);
  wake_by(time);
}

void Alarm::wake_by(Instant time) {
  using Step = std::chrono::duration<std::int64_t, std::ratio<1, 40>>;
  set(std::chrono::ceil<Step>(time));
}

bool Alarm::take_wake_up() {
  if (!std::exchange(rang_, false)) return false;
  const itimerspec never{};
  timerfd_settime(timer_.get(), 0, &never, nullptr);
  set_for_ = Instant::max();
  return true;
}

bool Alarm::take_due(Instant now) {
  if (now >= due_) {
    due_ = Instant::max();
    return true;
  }
  if (due_ != Instant::max()) wake_by(due_);
  return false;
}

void Alarm::set(Instant time) {
  if (time >= set_for_) return;
  set_for_ = time;
  const std::int64_t nanoseconds = std::chrono::nanoseconds(time.time_since_epoch()).count();
  const itimerspec when{.it_value = {nanoseconds / std::nano::den, nanoseconds % std::nano::den}};
  timerfd_settime(timer_.get(), TFD_TIMER_ABSTIME, &when, nullptr);
}

}  // namespace plait::tcp
