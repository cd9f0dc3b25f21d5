#pragma once

#include <map>

#include "launcher/supervise/console.hpp"

namespace plait {

// Follows the ranks to their ends, and then times the processes that they have left behind.
class JobEnd {
 public:
  JobEnd(EventLoop& loop, Console& console, const JobPlan& job, std::function<void()> stop_leftovers)
      : loop_(loop), console_(console), job_(job), stop_leftovers_(std::move(stop_leftovers)) {}

  void rank_ended(const message::RankEnded& ended) { statuses_[ended.rank] = ended.status; }
  bool all_ranks_ended() const { return std::ssize(statuses_) == job_.size; }

  // Calls `stop_leftovers` after `limit`. Time spent waiting for a slow reader does not count, unless
  // the leftovers never stop writing.
  void await_leftovers(Duration limit);
  void output_arrived(std::size_t bytes) { late_output_ += awaits_leftovers() ? bytes : 0; }
  bool awaits_leftovers() const { return static_cast<bool>(ticking_); }
  void stop_waiting();
  void left_behind(int host, const message::LeftBehind& leftovers);

  // Names what was ended because its time was up.
  void note_leftovers() const;
  void note_statuses() const;

 private:
  EventLoop& loop_;
  Console& console_;
  const JobPlan& job_;
  std::function<void()> stop_leftovers_;
  std::map<int, int> statuses_;                                // by rank
  std::map<std::string, std::vector<std::string>> leftovers_;  // the hosts that had each list of names
  Duration waited_{};
  std::size_t late_output_ = 0;
  Subscription ticking_;
};

}  // namespace plait
