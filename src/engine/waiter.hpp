#pragma once

#include "base/intrusive_list.hpp"

namespace plait {

class Wakeups;

// Work above the engine that goes on when a request completes or a condition holds. Engine::progress resumes
// it, never from inside a transport, so it may send, receive and wait again. Neither function may throw.
//
// It waits for one thing at a time, and stops waiting when it is destroyed. A copy waits for nothing.
class Waiter : public ListHook<Waiter> {
 public:
  virtual void resume() = 0;
  // For Engine::watch.
  virtual bool is_ready() { return true; }
  // For one that is watched, and that a descriptor or the time makes ready.
  virtual void before_sleep(Wakeups& /*wakeups*/) {}

  void stop_waiting() {
    unlink();
    if (place_in_request_ != nullptr) *place_in_request_ = nullptr;
    place_in_request_ = nullptr;
  }
  bool is_at(Waiter* const& place) const { return place_in_request_ == &place; }

 protected:
  Waiter() = default;
  Waiter(const Waiter& other) noexcept : ListHook(other) {}
  ~Waiter() { stop_waiting(); }

 private:
  friend struct Request;

  Waiter** place_in_request_ = nullptr;
};

}  // namespace plait
