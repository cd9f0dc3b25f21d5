#include "base/poller.hpp"

#include <poll.h>

#include <algorithm>
#include <cerrno>
#include <span>
#include <utility>

namespace plait {

static_assert(int{EPOLLIN} == POLLIN && int{EPOLLOUT} == POLLOUT && int{EPOLLERR} == POLLERR &&
              int{EPOLLHUP} == POLLHUP);

Poller::Poller(DeferredErrors& errors)
    : errors_(errors), epoll_(checked(epoll_create1(EPOLL_CLOEXEC), "create an epoll set")) {}

int Poller::dispatch(std::chrono::milliseconds longest_wait) {
  if (!watches_all()) longest_wait = std::min(longest_wait, DeferredErrors::pause);
  batch_size_ = std::max(0, epoll_wait(epoll_.get(), batch_.data(), static_cast<int>(batch_.size()),
                                       static_cast<int>(longest_wait.count())));
  if (!watches_all()) [[unlikely]]
    look_at_refused();
  for (int i = 0; i < batch_size_; ++i) {
    if (const auto* watch = static_cast<Watch*>(batch_[i].data.ptr)) {
      const Watch::Handler handler = watch->handler_;  // it may destroy the original
      handler(batch_[i].events);
    }
  }
  return std::exchange(batch_size_, 0);
}

void Poller::look_at_refused() {
  for (Watch* watch = refused_; watch != nullptr && batch_size_ < std::ssize(batch_);
       watch = watch->next_refused_) {
    pollfd look{.fd = watch->descriptor_, .events = static_cast<short>(watch->events_)};
    if (poll(&look, 1, 0) > 0)
      batch_[batch_size_++] = {.events = static_cast<std::uint16_t>(look.revents), .data = {.ptr = watch}};
  }
  if (Clock::now() < retry_time_) return;
  for (Watch* next = std::exchange(refused_, nullptr); next != nullptr;)
    add(*std::exchange(next, next->next_refused_));
}

void Poller::add(Watch& watch) noexcept {
  epoll_event event{.events = watch.events_, .data = {.ptr = &watch}};
  watch.is_refused_ = epoll_ctl(epoll_.get(), EPOLL_CTL_ADD, watch.descriptor_, &event) != 0;
  if (!watch.is_refused_) return;
  errors_.attempt([] {
    if (errno != ENOSPC) fail_with_errno("watch a descriptor");
    throw Shortage(ErrorClass::other,
                   "cannot watch a descriptor; raise the system's limit, fs.epoll.max_user_watches");
  });
  watch.next_refused_ = std::exchange(refused_, &watch);
  retry_time_ = errors_.retry_time();
}

void Poller::remove(Watch& watch) noexcept {
  if (std::exchange(watch.is_refused_, false)) {
    Watch** link = &refused_;
    while (*link != &watch) link = &(*link)->next_refused_;
    *link = watch.next_refused_;
  } else {
    epoll_ctl(epoll_.get(), EPOLL_CTL_DEL, watch.descriptor_, nullptr);
  }
  for (epoll_event& event : std::span(batch_.data(), batch_size_)) {
    if (event.data.ptr == &watch) event.data.ptr = nullptr;
  }
}

void Watch::set(int descriptor, std::uint32_t events) noexcept {
  const std::uint32_t before = std::exchange(events_, events);
  if (events == before) return;
  if (events == 0) return poller_.remove(*this);
  descriptor_ = descriptor;
  if (before == 0) return poller_.add(*this);
  // A change needs no memory, and so cannot fail.
  epoll_event event{.events = events, .data = {.ptr = this}};
  if (!is_refused_) epoll_ctl(poller_.descriptor(), EPOLL_CTL_MOD, descriptor, &event);
}

}  // namespace plait
