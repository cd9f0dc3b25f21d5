#pragma once

#include "launcher/control/service_desk.hpp"
#include "launcher/daemon/host_ranks.hpp"
#include "launcher/daemon/leftovers.hpp"

namespace plait {

// The jobs on the daemon's host, and what their ranks leave behind.
class HostJobs {
 public:
  HostJobs(EventLoop& loop, Children& children, std::function<void(const Message&, int job)> send);

  ServiceDesk& desk() { return desk_; }
  // Null once message::PartEnded is sent.
  HostRanks* find(int job);

  // Ends with message::PartEnded, even if nothing can start.
  void start(JobFacts&& job, HostPlan&& host);
  void ask_for_reports();
  void read_stacks();
  void signal(int number) const;
  void stop();
  // Drops the jobs that have ended, and sends message::Finished if nothing is left to wait for.
  void settle();

 private:
  void take_call(const ServiceCall& call, pid_t caller);
  void finish();

  EventLoop& loop_;
  Children& children_;
  std::function<void(const Message&, int job)> send_;
  rlimit users_limit_{};
  std::string service_name_ = new_service_name();
  ServiceDesk desk_;
  StackReader stacks_{loop_, send_};
  std::map<int, HostRanks> jobs_;
  Leftovers leftovers_;
  std::size_t jobs_seen_ = 0;
  bool has_lingered_ = false;
  bool is_out_of_time_ = false;
  bool finished_ = false;
  std::vector<Subscription> stop_steps_;
  Subscription lingering_;
};

}  // namespace plait
