#include "launcher/supervise/report_collector.hpp"

#include <fmt/core.h>

#include "base/codec.hpp"
#include "base/text.hpp"
#include "launcher/rank_text.hpp"
#include "launcher/stack_report.hpp"

namespace plait {

void ReportCollector::add_job(const JobPlan& job) {
  JobReports& reports =
      jobs_[job.number] = {job.programs.front().arguments.front(), std::vector<RankReport>(job.size)};
  for (const HostPlan& host : job.hosts) {
    for (const RankPlan& rank : host.ranks) reports.ranks[rank.rank].host = host.name;
  }
}

void ReportCollector::collect(const std::string& reason, std::function<void()> then) {
  if (then || !waits_.deadline) reason_ = reason;
  if (then) then_ = std::move(then);
  if (waits_.deadline) return;
  last_asked_ = Clock::now();
  for (auto& [job, reports] : jobs_) {
    for (RankReport& rank : reports.ranks) rank.answer.reset();
  }
  ask(waits_, message::ReportQuestion{}, std::chrono::seconds(1));
}

void ReportCollector::ask(Round& round, const Message& question, Duration patience) {
  round.awaited.clear();
  for (const auto& [job, reports] : jobs_) {
    for (int rank = 0; rank < std::ssize(reports.ranks); ++rank) {
      if (!reports.ranks[rank].has_ended) round.awaited.emplace(job, rank);
    }
  }
  round.deadline =
      loop_.after(round.awaited.empty() ? Duration() : patience, [this, &round] { (this->*round.print)(); });
  broadcast_(question);
}

void ReportCollector::collect_for_rank(int job, const message::ReportWanted& request, Duration quiet_time) {
  if (!jobs_.contains(job) || (last_asked_ && Clock::now() - *last_asked_ < quiet_time)) return;
  collect(fmt::format("{} {}", name_rank(job, request.rank, jobs_.at(job).ranks[request.rank].host),
                      request.reason));
}

void ReportCollector::take(int job, const message::ReportAnswer& answer) {
  count_as_heard(waits_, job, answer.rank);
  if (jobs_.contains(job)) jobs_[job].ranks[answer.rank].answer = Decoder(answer.report).next<WaitReport>();
}

void ReportCollector::take(int job, message::StackAnswer answer) {
  count_as_heard(stacks_, job, answer.rank);
  if (jobs_.contains(job) && stacks_.deadline)
    jobs_[job].ranks[answer.rank].stacks = std::move(answer.stacks);
}

void ReportCollector::rank_ended(int job, int rank) {
  count_as_heard(waits_, job, rank);
  count_as_heard(stacks_, job, rank);
  jobs_.at(job).ranks[rank].has_ended = true;
}

void ReportCollector::count_as_heard(Round& round, int job, int rank) {
  if (round.deadline && round.awaited.erase({job, rank}) > 0 && round.awaited.empty())
    round.deadline = loop_.after({}, [this, &round] { (this->*round.print)(); });
}

void ReportCollector::print_waits() {
  waits_.deadline.reset();
  std::string text = reason_ + ". The ranks are here:\n";
  for (const auto& [job, reports] : jobs_) {
    if (job > 0) text += fmt::format("job {}, spawned as {}:\n", job, reports.program);
    text += format_hang_report(reports.ranks, reports.has_started);
  }
  console_.note(trim(text));
  if (!stacks_.deadline)
    ask(stacks_, message::StackQuestion{}, Inspection::time_limit + std::chrono::seconds(2));
}

void ReportCollector::print_stacks() {
  stacks_.deadline.reset();
  for (auto& [job, reports] : jobs_) {
    const std::string text = format_stacks(reports.ranks);
    const std::string of_job = job > 0 ? fmt::format(" of job {}", job) : "";
    if (!text.empty())
      console_.note(trim(fmt::format("the stacks{}, from the outermost call in:\n{}", of_job, text)));
    for (RankReport& rank : reports.ranks) rank.stacks = {};
  }
  if (then_ && !waits_.deadline) std::exchange(then_, nullptr)();
}

}  // namespace plait
