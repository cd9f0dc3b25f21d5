#pragma once

#include <optional>

#include "base/inspection.hpp"
#include "launcher/system/event_loop.hpp"

namespace plait {

// Runs plait-inspect beside an event loop, one task at a time. The process's Children reaps it.
class InspectionRun {
 public:
  struct Result {
    std::string answer;
    std::string failure;  // if there is no answer
  };
  using OnEnd = std::function<void(const Result&)>;

  explicit InspectionRun(EventLoop& loop) : loop_(loop) {}

  bool is_busy() const { return static_cast<bool>(deadline_); }
  // `on_end` is called from the loop, whatever happens, and may start the next task.
  void start(Inspection::Task task, std::string_view request, OnEnd on_end);

 private:
  void end(Result result);

  EventLoop& loop_;
  OnEnd on_end_;
  std::optional<Inspection> inspection_;
  Subscription reading_;
  Subscription deadline_;
};

}  // namespace plait
