#pragma once

#include "base/report_channel.hpp"
#include "launcher/daemon/pmi_server.hpp"
#include "launcher/daemon/process_watch.hpp"
#include "launcher/daemon/rank_process.hpp"
#include "launcher/daemon/rank_setup.hpp"
#include "launcher/daemon/stack_reader.hpp"
#include "launcher/daemon/stream_relays.hpp"
#include "launcher/plan/stdin_ranks.hpp"

namespace plait {

// The ranks that one job has on the daemon's host.
class HostRanks {
 public:
  HostRanks(EventLoop& loop, Children& children, StackReader& stacks, JobFacts job, HostPlan host,
            SendMessage send);

  PmiServer& pmi() { return pmi_; }
  OutputRelay& output() { return output_; }
  bool have_ended() const { return running_ == 0; }

  // Stops at the first rank that cannot start, and reports it.
  void start(const std::string& service_name, const rlimit& descriptor_limit);
  void feed_input(std::string piece) { input_.feed(std::move(piece)); }
  void ask_for_reports();
  void read_stacks();
  void signal(int number) const;
  // A call to the ServiceDesk that is not a spawn.
  void take_call(const ServiceCall& call, pid_t caller);

 private:
  struct Rank {
    int rank;
    RankProcess process;
    ReportChannel reports;
    RankImage image;  // as mpirun knows it
    std::string last_words;
    FileDescriptor profile;   // of its LiveProfile
    bool owes_stack = false;  // if it dies of SIGSEGV
    bool is_dead = false;     // mpirun has been told so
    Subscription reporting;
    Subscription waiting;
  };

  void start_rank(int local_rank, const std::string& service_name, const rlimit& descriptor_limit);
  static bool update_image(Rank& rank);
  std::vector<ProcessWatch::Outsider> ranks_outside_mpi() const;
  void watch_reports(Rank& rank);
  void relay_reports(Rank& rank);
  void take_report(Rank& rank, ReportPacket packet);
  void send_profile(const Rank& rank, message::ProfileSoFar::Occasion occasion) const;
  std::string describe(const Rank& rank, std::string_view end) const;
  void rank_reaped(int local_rank, int wait_status);
  void report_once_stopped(int local_rank, const message::Failure& failure, int status);
  void wrapped_process_ended(int local_rank);
  void report_death(int local_rank, int status, const std::string& cause);
  void report_end(int local_rank, int status);

  EventLoop& loop_;
  Children& children_;
  StackReader& stacks_;
  JobFacts job_;
  HostPlan host_;
  SendMessage send_;
  RankSetup setup_;
  PmiServer pmi_;
  OutputRelay output_;
  StdinRanks stdin_ranks_;
  InputRelay input_;
  std::deque<Rank> ranks_;
  std::size_t running_ = 0;
  ProcessWatch process_watch_{loop_, [this] { return ranks_outside_mpi(); }, send_};
};

}  // namespace plait
