#pragma once

#include <coroutine>
#include <cstddef>
#include <cstring>
#include <utility>

#include "collectives/call.hpp"

namespace plait::coll {

inline Call& call_of(Call& call) { return call; }

// A coroutine that starts at once and runs until it first has to wait; Engine::progress does the rest. So two
// that are made before either is awaited run side by side. Its first parameter leads to the Call, whose cache
// holds the frame. What it takes by reference must outlive it. The default Task is done.
//
// An exception aborts the Call, but only after it has destroyed the coroutine's locals. Scratch memory
// outlasts that. Any other buffer must belong to a coroutine that merely awaits the one with the transfers.
class [[nodiscard]] Task {
 public:
  class promise_type;

  Task() = default;
  Task(Task&& other) noexcept : frame_(std::exchange(other.frame_, nullptr)) {}
  Task& operator=(Task&& other) noexcept {
    std::swap(frame_, other.frame_);
    return *this;
  }
  ~Task() {
    if (frame_) frame_.destroy();
  }

  bool done() const { return !frame_ || frame_.done(); }
  // Resumes `waiter` at the end of a task that is not done yet.
  void notify(Waiter& waiter) const;

  bool await_ready() const;
  void await_suspend(std::coroutine_handle<promise_type> parent) const;
  void await_resume() const {}

 private:
  explicit Task(std::coroutine_handle<promise_type> frame) : frame_(frame) {}

  std::coroutine_handle<promise_type> frame_;
};

class Task::promise_type final : public Waiter {
 public:
  template <class First, class... Rest>
  explicit promise_type(First& first, Rest&... /*rest*/) : call_(call_of(first)) {}

  // The address of the cache lies behind the frame.
  template <class First, class... Rest>
  [[gnu::always_inline]] static void* operator new(std::size_t size, First& first, Rest&... /*rest*/) {
    void* cache = &call_of(first).memory;
    std::byte* frame = static_cast<BlockCache*>(cache)->take(size + sizeof cache);
    std::memcpy(frame + size, &cache, sizeof cache);
    return frame;
  }
  [[gnu::always_inline]] static void operator delete(void* frame, std::size_t size) {
    void* cache = nullptr;
    std::memcpy(&cache, static_cast<std::byte*>(frame) + size, sizeof cache);
    static_cast<BlockCache*>(cache)->give_back(static_cast<std::byte*>(frame), size + sizeof cache);
  }

  Task get_return_object() { return Task(handle()); }
  std::suspend_never initial_suspend() noexcept { return {}; }
  auto final_suspend() noexcept {
    struct Ending : std::suspend_always {
      // The waiter may destroy this frame. The stack grows by the depth of the tasks' nesting only.
      static void await_suspend(std::coroutine_handle<promise_type> frame) noexcept {
        const promise_type& promise = frame.promise();
        if (promise.waiter_ != nullptr && !promise.call_.is_aborted) promise.waiter_->resume();
      }
    };
    return Ending{};
  }
  void return_void() {}
  void unhandled_exception() { call_.abort(Fault::of_current_exception()); }

  bool is_ready() override { return call_.job().on_program_thread() && !call_.is_in_program; }
  void resume() override {
    if (call_.is_aborted) [[unlikely]]
      return;
    if (call_.needs_program_thread) [[unlikely]] {
      if (call_.has_own_thread) return call_.parked.push_back(*this);
      if (!is_ready()) return call_.engine.watch(*this);
    }
    proceed();
  }
  void proceed() { handle().resume(); }

 private:
  friend class Task;

  std::coroutine_handle<promise_type> handle() {
    return std::coroutine_handle<promise_type>::from_promise(*this);
  }

  Call& call_;
  Waiter* waiter_ = nullptr;
};

using TaskFrame = std::coroutine_handle<Task::promise_type>;

inline void Task::notify(Waiter& waiter) const { frame_.promise().waiter_ = &waiter; }
inline bool Task::await_ready() const {
  return !frame_ || (frame_.done() && !frame_.promise().call_.is_aborted);
}
inline void Task::await_suspend(TaskFrame parent) const { notify(parent.promise()); }

// Awaits something that no request stands for, such as a store to shared memory. `obstacle` gives the Fault
// that makes it no use to wait, or null; that aborts the call, as its revocation does. Neither may throw.
template <class Condition, class Obstacle>
class Until final : Waiter {
 public:
  Until(Call& call, Condition condition, Obstacle obstacle)
      : call_(call), condition_(condition), obstacle_(obstacle) {}

  bool await_ready() { return condition_(); }
  void await_suspend(TaskFrame frame) {
    task_ = &frame.promise();
    call_.engine.watch(*this);
  }
  void await_resume() const {}

 private:
  bool is_ready() override {
    if (condition_()) return true;
    const Fault* fault = call_.engine.revocation_of(call_.context, call_.tag);
    if (fault == nullptr) fault = obstacle_();
    if (fault != nullptr) fault_ = *fault;
    return fault != nullptr;
  }
  void resume() override {
    if (fault_) return call_.abort(fault_);
    task_->resume();
  }

  Call& call_;
  Condition condition_;
  Obstacle obstacle_;
  Waiter* task_ = nullptr;
  Fault fault_;
};

}  // namespace plait::coll
