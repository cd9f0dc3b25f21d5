#pragma once

#include "launcher/supervise/console.hpp"

namespace plait {

// Decides which failures end all jobs, tells of them, and finds mpirun's exit status.
class Outcome {
 public:
  Outcome(Console& console, const OutputRequest& request, std::function<void()> stop_jobs)
      : console_(console), request_(request), stop_jobs_(std::move(stop_jobs)) {}

  void judge(const message::Failure& failure);
  // The first cause alone is told: whatever fails later fails because of it.
  void end_jobs(int status, std::string_view cause);
  // Unless there is one already.
  void set_status(int status);
  // A job that was over before the first death has survived nothing.
  void rank_survived() { has_survivor_ |= first_death_.has_value(); }
  // A rank that dies of this signal ends the jobs, even where faults are tolerated.
  void interrupted_by(int signal) { status_of_interrupt_ = 128 + signal; }

  bool is_ending() const { return is_ending_; }
  bool has_failed() const { return status_.has_value(); }
  int status() const { return status_.value_or(has_survivor_ ? 0 : first_death_.value_or(0)); }

 private:
  Console& console_;
  const OutputRequest& request_;
  std::function<void()> stop_jobs_;
  std::optional<int> status_;
  std::optional<int> first_death_;
  std::optional<int> status_of_interrupt_;
  bool has_survivor_ = false;
  bool is_ending_ = false;
};

}  // namespace plait
