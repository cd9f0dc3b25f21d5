#include "launcher/supervise/report_collector.hpp"

#include <fmt/core.h>

#include "base/codec.hpp"
#include "base/text.hpp"
#include "launcher/rank_text.hpp"

namespace plait {

void ReportCollector::add_job(const JobPlan& job) {
  JobReports& reports =
      jobs_[job.number] = {job.programs.front().arguments.front(), std::vector<RankReport>(job.size)};
  for (const HostPlan& host : job.hosts) {
    for (const RankPlan& rank : host.ranks) reports.ranks[rank.rank].host = host.name;
  }
}

void ReportCollector::collect(const std::string& reason, std::function<void()> then) {
  if (then || !deadline_) reason_ = reason;
  if (then) then_ = std::move(then);
  if (deadline_) return;
  last_asked_ = Clock::now();
  awaited_.clear();
  for (auto& [job, reports] : jobs_) {
    for (int rank = 0; rank < std::ssize(reports.ranks); ++rank) {
      reports.ranks[rank].answer.reset();
      if (!reports.ranks[rank].has_ended) awaited_.emplace(job, rank);
    }
  }
  deadline_ = loop_.after(std::chrono::seconds(1), [this] { print(); });
  broadcast_(message::ReportQuestion{});
}

void ReportCollector::collect_for_rank(int job, const message::ReportWanted& request, Duration quiet_time) {
  if (!jobs_.contains(job) || (last_asked_ && Clock::now() - *last_asked_ < quiet_time)) return;
  collect(fmt::format("{} {}", name_rank(job, request.rank, jobs_.at(job).ranks[request.rank].host),
                      request.reason));
}

void ReportCollector::take(int job, const message::ReportAnswer& answer) {
  count_as_heard(job, answer.rank);
  if (jobs_.contains(job)) jobs_[job].ranks[answer.rank].answer = Decoder(answer.report).next<WaitReport>();
}

void ReportCollector::rank_ended(int job, int rank) {
  count_as_heard(job, rank);
  jobs_.at(job).ranks[rank].has_ended = true;
}

void ReportCollector::count_as_heard(int job, int rank) {
  if (deadline_ && awaited_.erase({job, rank}) > 0 && awaited_.empty())
    deadline_ = loop_.after({}, [this] { print(); });
}

void ReportCollector::print() {
  deadline_.reset();
  std::string text = reason_ + ". The ranks are here:\n";
  for (const auto& [job, reports] : jobs_) {
    if (job > 0) text += fmt::format("job {}, spawned as {}:\n", job, reports.program);
    text += format_hang_report(reports.ranks, reports.has_started);
  }
  console_.note(trim(text));
  if (then_) std::exchange(then_, nullptr)();
}

}  // namespace plait
