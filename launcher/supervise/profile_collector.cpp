#include "launcher/supervise/profile_collector.hpp"

#include "base/text.hpp"

namespace plait {

void ProfileCollector::take(int job, message::ProfileSoFar news) {
  using Occasion = message::ProfileSoFar::Occasion;
  if (news.occasion == Occasion::finalized) {
    finalized_.insert(job);
    jobs_.erase(job);
  }
  if (finalized_.contains(job)) return;
  jobs_[job][news.rank] = std::move(news.profile);
  if (news.occasion != Occasion::terminating) return;
  gathering_ = loop_.after(std::chrono::seconds(1), [this] {
    gathering_.reset();
    if (!outcome_.is_ending()) print();
  });
}

void ProfileCollector::finish() {
  gathering_.reset();
  if (outcome_.is_ending()) print();
}

// A job that saves its state after SIGTERM, and then ends, gets one profile.
void ProfileCollector::print() {
  if (last_printed_ && Clock::now() - *last_printed_ < std::chrono::minutes(1)) return;
  last_printed_ = Clock::now();
  print_after(-1);
}

void ProfileCollector::print_after(int last_job) {
  const auto next = jobs_.upper_bound(last_job);
  if (next == jobs_.end()) return;
  std::vector<ProfileCopy> copies;
  for (const auto& [rank, copy] : next->second) copies.push_back(copy);
  const auto show = [this, job = next->first](const InspectionRun::Result& result) {
    const std::string name = job == 0 ? "the job" : fmt::format("job {}", job);
    console_.note(result.failure.empty()
                      ? fmt::format("{} has not finalized MPI; this is its profile so far:\n{}", name,
                                    trim(Decoder(result.answer).next<std::string>()))
                      : fmt::format("{} gets no profile, since {}", name, result.failure));
    print_after(job);
  };
  formatting_.start(Inspection::Task::print_profile, to_bytes(copies), show);
}

}  // namespace plait
