#pragma once

#include "base/report_channel.hpp"
#include "launcher/daemon/leftovers.hpp"
#include "launcher/daemon/pmi_server.hpp"
#include "launcher/daemon/rank_setup.hpp"
#include "launcher/daemon/stream_relays.hpp"
#include "launcher/plan/stdin_ranks.hpp"

namespace plait {

// The ranks of one host, from their start until message::Finished is sent.
class HostRanks {
 public:
  HostRanks(EventLoop& loop, Children& children, JobFacts job, HostPlan host, SendMessage send);

  const RankSetup& setup() const { return setup_; }
  PmiServer& pmi() { return pmi_; }
  OutputRelay& output() { return output_; }

  // Stops at the first rank that cannot start, and reports it.
  void start();
  void feed_input(std::string piece) { input_.feed(std::move(piece)); }
  void ask_for_reports();
  // To each rank's process group, so that it gets past a wrapper script.
  void signal(int number) const;
  void stop();
  // Sends message::Finished if nothing is left to wait for.
  void finish_if_done();

 private:
  struct Rank {
    int rank;
    pid_t process;  // 0 once it has ended
    ReportChannel reports;
    Subscription reporting;
  };

  void start_rank(int local_rank, const rlimit& descriptor_limit);
  void watch_reports(Rank& rank);
  void relay_reports(Rank& rank);
  void rank_ended(int local_rank, int wait_status);
  void finish();

  EventLoop& loop_;
  Children& children_;
  JobFacts job_;
  HostPlan host_;
  SendMessage send_;
  RankSetup setup_;
  PmiServer pmi_;
  OutputRelay output_;
  StdinRanks stdin_ranks_;
  InputRelay input_;
  std::deque<Rank> ranks_;
  Leftovers leftovers_;
  std::size_t running_ = 0;
  bool has_lingered_ = false;
  bool finished_ = false;
  std::vector<Subscription> stop_steps_;
  Subscription lingering_;
};

}  // namespace plait
