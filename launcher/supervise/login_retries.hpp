#pragma once

#include <map>
#include <random>
#include <set>

#include "base/backoff.hpp"
#include "launcher/job_plan.hpp"
#include "launcher/start/login_failure.hpp"
#include "launcher/system/event_loop.hpp"

namespace plait {

// Decides whether and when ssh is run again for a host, after it has failed before the login.
class LoginRetries {
 public:
  using Note = std::function<void(std::string text)>;

  LoginRetries(EventLoop& loop, const JobPlan& job, Duration host_timeout, Note note)
      : loop_(loop), job_(job), host_timeout_(host_timeout), note_(std::move(note)) {}

  // Returns whether `attempt` will be called. `stalled_for` is the time since any daemon has called, so
  // a long queue at one jump host may take as long as it moves.
  bool schedule(int host, const LoginFailure& failure, Duration stalled_for, EventLoop::Handler attempt);

 private:
  struct Retry {
    Backoff delays{std::chrono::milliseconds(200), std::chrono::seconds(2)};
    Subscription timer;
  };

  EventLoop& loop_;
  const JobPlan& job_;
  Duration host_timeout_;
  Note note_;
  std::map<int, Retry> retries_;  // by host
  std::set<const LoginFailure*> noted_;
  std::minstd_rand jitter_{static_cast<unsigned>(getpid())};
};

}  // namespace plait
