#pragma once

#include "launcher/hang_report.hpp"
#include "launcher/supervise/console.hpp"

namespace plait {

// Asks all ranks what they wait for, and prints that. Then it asks the daemons for the ranks' stacks, which
// may take longer, and prints those.
class ReportCollector {
 public:
  ReportCollector(EventLoop& loop, Console& console, SendMessage broadcast)
      : loop_(loop), console_(console), broadcast_(std::move(broadcast)) {}

  void add_job(const JobPlan& job);
  void remove_job(int job) { jobs_.erase(job); }

  // Joins the collection that is under way, if there is one. `then` runs once the report is printed.
  void collect(const std::string& reason, std::function<void()> then = nullptr);
  // Ranks that hang together ask together, so this does nothing within `quiet_time` of the last question.
  void collect_for_rank(int job, const message::ReportWanted& request, Duration quiet_time);

  void take(int job, const message::ReportAnswer& answer);
  void take(int job, message::StackAnswer answer);
  void job_started(int job) { jobs_.at(job).has_started = true; }
  void rank_ended(int job, int rank);

 private:
  struct JobReports {
    std::string program;
    std::vector<RankReport> ranks;
    bool has_started = false;  // every rank has been through MPI_Init
  };

  // One question to all ranks that run.
  struct Round {
    void (ReportCollector::*print)();
    std::set<std::pair<int, int>> awaited;  // jobs and ranks
    Subscription deadline;                  // set while collecting
  };

  void ask(Round& round, const Message& question, Duration patience);
  void count_as_heard(Round& round, int job, int rank);
  void print_waits();
  void print_stacks();

  EventLoop& loop_;
  Console& console_;
  SendMessage broadcast_;
  std::map<int, JobReports> jobs_;
  std::string reason_;
  std::function<void()> then_;
  std::optional<Instant> last_asked_;
  Round waits_{&ReportCollector::print_waits};
  Round stacks_{&ReportCollector::print_stacks};
};

}  // namespace plait
