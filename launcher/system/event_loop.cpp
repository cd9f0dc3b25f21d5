#include "launcher/system/event_loop.hpp"

#include <poll.h>

#include <algorithm>
#include <vector>

namespace plait {

Subscription EventLoop::watch(int fd, SharedHandler Handlers::*direction, Handler handler) {
  if (!watches_.contains(fd)) {
    const auto on_ready = [this, fd](std::uint32_t events) { dispatch(fd, events); };
    watches_.emplace(fd, std::make_shared<Handlers>(poller_, on_ready));
  }
  Subscription subscription([this, fd, direction] { set_handler(fd, direction, nullptr); });
  set_handler(fd, direction, std::make_shared<Handler>(std::move(handler)));
  errors_.rethrow();
  return subscription;
}

void EventLoop::set_handler(int fd, SharedHandler Handlers::*direction, SharedHandler handler) noexcept {
  const auto entry = watches_.find(fd);
  if (entry == watches_.end()) return;
  Handlers& handlers = *entry->second;
  handlers.*direction = std::move(handler);
  handlers.watch.set(fd, (handlers.read ? EPOLLIN : 0U) | (handlers.write ? EPOLLOUT : 0U));
  if (!handlers.read && !handlers.write) watches_.erase(entry);
}

// The first handler may close the descriptor. Its successor then has other Handlers.
void EventLoop::dispatch(int fd, std::uint32_t events) {
  const std::shared_ptr<Handlers> handlers = watches_.at(fd);
  const auto call_if = [&](std::uint32_t event, const SharedHandler& handler) {
    if (handler && (events & (event | EPOLLERR | EPOLLHUP)) != 0) (*SharedHandler(handler))();
  };
  call_if(EPOLLIN, handlers->read);
  call_if(EPOLLOUT, handlers->write);
}

Subscription EventLoop::schedule(Duration delay, bool repeats, Handler handler) {
  const std::uint32_t serial = ++last_serial_;
  timers_.emplace(serial, Timer{Clock::now() + delay, delay, repeats, std::move(handler)});
  return Subscription([this, serial] { timers_.erase(serial); });
}

std::chrono::milliseconds EventLoop::time_to_sleep() const {
  const Instant now = Clock::now();
  Instant first = now + std::chrono::hours(1);
  for (const auto& [serial, timer] : timers_) first = std::min(first, timer.due);
  return std::chrono::ceil<std::chrono::milliseconds>(std::max(first, now) - now);
}

void EventLoop::run_due_timers() {
  const Instant now = Clock::now();
  std::vector<std::uint32_t> due;
  for (const auto& [serial, timer] : timers_) {
    if (timer.due <= now) due.push_back(serial);
  }
  for (const std::uint32_t serial : due) {
    const auto entry = timers_.find(serial);
    if (entry == timers_.end()) continue;
    const Handler handler = entry->second.handler;
    entry->second.due = now + entry->second.period;
    if (!entry->second.repeats) timers_.erase(entry);
    handler();
  }
}

void EventLoop::run_once() {
  poller_.dispatch(time_to_sleep());
  run_due_timers();
}

bool is_ready(int fd, short events) {
  pollfd wanted{.fd = fd, .events = events};
  return poll(&wanted, 1, 0) > 0;
}

}  // namespace plait
