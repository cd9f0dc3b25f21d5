#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>

#include "base/clock.hpp"
#include "base/poller.hpp"

namespace plait {

// Keeps a handler registered for as long as it lives. Declare it after the descriptor that it watches.
class [[nodiscard]] Subscription {
 public:
  Subscription() = default;
  explicit Subscription(std::function<void()> cancel) : cancel_(std::move(cancel)) {}
  Subscription(Subscription&& other) noexcept : cancel_(std::exchange(other.cancel_, nullptr)) {}
  Subscription& operator=(Subscription&& other) noexcept {
    reset();
    cancel_ = std::exchange(other.cancel_, nullptr);
    return *this;
  }
  ~Subscription() { reset(); }

  explicit operator bool() const { return cancel_ != nullptr; }
  void reset() {
    if (cancel_) std::exchange(cancel_, nullptr)();
  }

 private:
  std::function<void()> cancel_;
};

// mpirun and each daemon are one thread around one of these. A handler may cancel any subscription, even
// its own. A descriptor has at most one handler for each direction, which runs for as long as it is ready.
class EventLoop {
 public:
  using Handler = std::function<void()>;

  Subscription when_readable(int fd, Handler handler) {
    return watch(fd, &Handlers::read, std::move(handler));
  }
  Subscription when_writable(int fd, Handler handler) {
    return watch(fd, &Handlers::write, std::move(handler));
  }
  Subscription after(Duration delay, Handler handler) { return schedule(delay, false, std::move(handler)); }
  // Periods that pass while the process is stopped count as one.
  Subscription every(Duration period, Handler handler) { return schedule(period, true, std::move(handler)); }

  // Sleeps until something is due, and handles it.
  void run_once();

 private:
  using SharedHandler = std::shared_ptr<Handler>;

  struct Handlers {
    Handlers(Poller& poller, Watch::Handler on_ready) : watch(poller, std::move(on_ready)) {}

    Watch watch;
    SharedHandler read;
    SharedHandler write;
  };

  struct Timer {
    Instant due;
    Duration period;
    bool repeats;
    Handler handler;
  };

  Subscription watch(int fd, SharedHandler Handlers::*direction, Handler handler);
  void set_handler(int fd, SharedHandler Handlers::*direction, SharedHandler handler) noexcept;
  void dispatch(int fd, std::uint32_t events);
  Subscription schedule(Duration delay, bool repeats, Handler handler);
  std::chrono::milliseconds time_to_sleep() const;
  void run_due_timers();

  DeferredErrors errors_;
  Poller poller_{errors_};
  std::map<int, std::shared_ptr<Handlers>> watches_;
  std::map<std::uint32_t, Timer> timers_;
  std::uint32_t last_serial_ = 0;
};

// Whether `fd` is ready now for `events`, such as POLLIN. Regular files always are, and cannot be watched.
bool is_ready(int fd, short events);

}  // namespace plait
