#pragma once

#include "launcher/hang_report.hpp"
#include "launcher/supervise/console.hpp"

namespace plait {

// Asks all ranks what they wait for, and prints the hang report.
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
  void job_started(int job) { jobs_.at(job).has_started = true; }
  void rank_ended(int job, int rank);

 private:
  struct JobReports {
    std::string program;
    std::vector<RankReport> ranks;
    bool has_started = false;  // every rank has been through MPI_Init
  };

  void count_as_heard(int job, int rank);
  void print();

  EventLoop& loop_;
  Console& console_;
  SendMessage broadcast_;
  std::map<int, JobReports> jobs_;
  std::string reason_;
  std::function<void()> then_;
  std::set<std::pair<int, int>> awaited_;  // jobs and ranks
  std::optional<Instant> last_asked_;
  Subscription deadline_;  // set while collecting
};

}  // namespace plait
