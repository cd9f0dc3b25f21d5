#pragma once

#include <functional>

#include "insight/call_timer.hpp"
#include "insight/timeline.hpp"

namespace plait::insight {

// One rank's part in the profile and the timeline.
class Profiler {
 public:
  using WaitUntil = std::function<void(FunctionRef<bool>)>;

  // `ranks` are all that have a Profiler. The first of them reports.
  Profiler(Engine& engine, const coll::Usage& usage, const WaitReader& reader, std::vector<int> ranks,
           bool many_threads, bool& is_timing);

  // Ends the measuring, gathers all ranks' results over `context`, and prints and writes them.
  void report(const io::UsageByPath& files, Context context, const WaitUntil& wait_until);

  CallTimer timer;

 private:
  RankProfile own_profile(const io::UsageByPath& files);
  std::string gather(std::string own, Context context, const WaitUntil& wait_until);

  Engine& engine_;
  const coll::Usage& usage_;
  const std::vector<int> ranks_;
  const Duration without_core_at_start_;
  std::optional<TimelineFile> timeline_;
};

}  // namespace plait::insight
