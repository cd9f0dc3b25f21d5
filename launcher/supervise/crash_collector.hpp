#pragma once

#include "launcher/stack_report.hpp"
#include "launcher/supervise/outcome.hpp"

namespace plait {

// Ranks tend to crash together. So their stacks are held back until the jobs have ended, or for a second if
// they go on.
class CrashCollector {
 public:
  CrashCollector(EventLoop& loop, Console& console, const Outcome& outcome)
      : loop_(loop), console_(console), outcome_(outcome) {}

  void take(CrashReport report) {
    if (reports_.empty()) {
      holding_ = loop_.after(std::chrono::seconds(1), [this] {
        if (!outcome_.is_ending()) print();
      });
    }
    reports_.push_back(std::move(report));
  }

  void print() {
    for (const std::string& message : format_crashes(std::exchange(reports_, {}))) console_.note(message);
  }

 private:
  EventLoop& loop_;
  Console& console_;
  const Outcome& outcome_;
  std::vector<CrashReport> reports_;
  Subscription holding_;
};

}  // namespace plait
