#pragma once

#include <functional>

#include "insight/call_timer.hpp"
#include "insight/timeline.hpp"

namespace plait::insight {

// One rank's part in the profile and the timeline.
class Profiler {
 public:
  using WaitUntil = std::function<void(FunctionRef<bool>)>;

  // At most so many `ranks` share the timeline.
  Profiler(Engine& engine, const coll::Usage& usage, const io::UsageByPath& files, const WaitReader& reader,
           std::size_t ranks, bool many_threads, bool& is_timing);

  // One of these must come before the report. `ranks` are all that have a Profiler, and the first reports.
  void report_with(std::vector<int> ranks);
  void report_alone();

  // Ends the measuring, gathers all ranks' results over `context`, and prints and writes them.
  void report(Context context, const WaitUntil& wait_until);

  LiveProfile memory;
  CallTimer timer;

 private:
  RankProfile profile_without_calls() const;
  void share_with_daemon();
  void publish_summary();
  void print(std::span<RankProfile> job) const;
  std::string gather(std::string own, Context context, const WaitUntil& wait_until);

  Engine& engine_;
  const coll::Usage& usage_;
  const io::UsageByPath& files_;
  Instant next_summary_ = not_yet;
  std::vector<int> ranks_;
  std::string heading_;
  const Duration without_core_at_start_;
  std::optional<TimelineFile> timeline_;
};

}  // namespace plait::insight
