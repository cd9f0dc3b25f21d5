#pragma once

#include <map>

#include "launcher/supervise/console.hpp"

namespace plait {

// Times the processes that the ranks of all jobs have left behind.
class JobEnd {
 public:
  JobEnd(EventLoop& loop, Console& console, std::function<void()> stop_leftovers)
      : loop_(loop), console_(console), stop_leftovers_(std::move(stop_leftovers)) {}

  // Calls `stop_leftovers` after `limit`. Time spent waiting for a slow reader does not count, unless
  // the leftovers never stop writing. Only the first call counts.
  void await_leftovers(Duration limit);
  void output_arrived(std::size_t bytes) { late_output_ += awaits_leftovers() ? bytes : 0; }
  bool awaits_leftovers() const { return static_cast<bool>(ticking_); }
  void stop_waiting();
  void left_behind(const std::string& host, const message::LeftBehind& leftovers);

  // Names what was ended because its time was up.
  void note_leftovers() const;

 private:
  EventLoop& loop_;
  Console& console_;
  std::function<void()> stop_leftovers_;
  std::map<std::string, std::vector<std::string>> leftovers_;  // the hosts that had each list of names
  Duration waited_{};
  std::size_t late_output_ = 0;
  bool has_begun_ = false;
  Subscription ticking_;
};

}  // namespace plait
