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
  Profiler(Engine& engine, const coll::Usage& usage, const WaitReader& reader, std::size_t ranks,
           bool many_threads, bool& is_timing);

  // One of these must come before the report. `ranks` are all that have a Profiler, and the first reports.
  void report_with(std::vector<int> ranks);
  void report_alone();

  // Ends the measuring, gathers all ranks' results over `context`, and prints and writes them.
  void report(const io::UsageByPath& files, Context context, const WaitUntil& wait_until);

  CallTimer timer;

 private:
  RankProfile own_profile(const io::UsageByPath& files);
  std::string gather(std::string own, Context context, const WaitUntil& wait_until);

  Engine& engine_;
  const coll::Usage& usage_;
  std::vector<int> ranks_;
  std::string heading_;
  const Duration without_core_at_start_;
  std::optional<TimelineFile> timeline_;
};

}  // namespace plait::insight
