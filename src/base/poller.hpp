// An epoll set with a handler for each descriptor. A sleeper watches just the set's own descriptor.
#pragma once

#include <sys/epoll.h>

#include <array>
#include <cstdint>
#include <functional>

#include "base/deferred_errors.hpp"
#include "base/file_descriptor.hpp"

namespace plait {

class Watch;

// If the kernel has no room for a watch, `errors` gets the Shortage, and a dispatch adds the watch after the
// pause. Until then each dispatch looks at its descriptor alone, so nothing that worked stops working.
class Poller {
 public:
  explicit Poller(DeferredErrors& errors);

  int descriptor() const { return epoll_.get(); }
  // Calls the handler of each ready descriptor once, and returns how many there were.
  int dispatch(std::chrono::milliseconds longest_wait = {});
  // While this is false, a sleep on `descriptor` must end within DeferredErrors::pause.
  bool watches_all() const { return refused_ == nullptr; }

 private:
  friend class Watch;

  void add(Watch& watch) noexcept;
  void remove(Watch& watch) noexcept;
  void look_at_refused();

  DeferredErrors& errors_;
  FileDescriptor epoll_;
  std::array<epoll_event, 64> batch_{};
  int batch_size_ = 0;
  Watch* refused_ = nullptr;  // a list, through Watch::next_refused_
  Instant retry_time_;
};

// A handler for a borrowed descriptor. A handler may change or destroy any Watch, its own too.
class Watch {
 public:
  using Handler = std::function<void(std::uint32_t ready_events)>;

  Watch(Poller& poller, Handler handler) : poller_(poller), handler_(std::move(handler)) {}
  Watch(const Watch&) = delete;
  Watch& operator=(const Watch&) = delete;
  ~Watch() { set(-1, 0); }

  // With no events, not even an error calls the handler. Only then may the descriptor be closed or replaced.
  void set(int descriptor, std::uint32_t events) noexcept;

 private:
  friend class Poller;

  Poller& poller_;
  Handler handler_;
  int descriptor_ = -1;
  std::uint32_t events_ = 0;
  bool is_refused_ = false;
  Watch* next_refused_ = nullptr;
};

// A descriptor together with its Watch.
class Watched {
 public:
  template <class Handler>
  Watched(Poller& poller, Handler handler) : watch_(poller, [handler](std::uint32_t) { handler(); }) {}

  int get() const { return descriptor_.get(); }
  void open(FileDescriptor descriptor, std::uint32_t events) noexcept {
    watch_for(0);
    descriptor_ = std::move(descriptor);
    watch_for(events);
  }
  void watch_for(std::uint32_t events) noexcept { watch_.set(get(), events); }
  FileDescriptor release() noexcept {
    watch_for(0);
    return std::move(descriptor_);
  }

 private:
  FileDescriptor descriptor_;
  Watch watch_;  // goes first
};

}  // namespace plait
