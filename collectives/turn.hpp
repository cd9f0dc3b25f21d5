#pragma once

#include "collectives/task.hpp"

namespace plait::coll {

// A nonblocking call's place in its communicator's line. A shared area serves one call after another, so the
// calls that may use it run in the order in which they were started, which is the same on all ranks.
class Turn final : public ListHook<Turn>, Waiter {
 public:
  using Line = IntrusiveList<Turn, Turn>;

  void take(Line& line) {
    line.push_back(*this);
    line_ = &line;
  }
  bool has_come() const { return line_ != nullptr && &line_->front() == this; }

  // When the call has ended.
  void pass_on(Engine& engine) noexcept {
    const bool had_come = has_come();
    ListHook<Turn>::unlink();
    stop_waiting();
    if (had_come && !line_->empty()) engine.watch(line_->front());
    line_ = nullptr;
  }

  // A call that is not in line does not wait.
  auto operator co_await() {
    struct Awaiter {
      Turn& turn;
      bool await_ready() const { return turn.line_ == nullptr || turn.has_come(); }
      void await_suspend(TaskFrame frame) const { turn.task_ = &frame.promise(); }
      void await_resume() const {}
    };
    return Awaiter{*this};
  }

 private:
  void resume() override { task_->resume(); }

  Line* line_ = nullptr;
  Waiter* task_ = nullptr;
};

}  // namespace plait::coll
