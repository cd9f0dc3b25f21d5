#pragma once

#include "launcher/control/messages.hpp"
#include "launcher/system/inspection_run.hpp"

namespace plait {

// Gets the stacks of the host's ranks from plait-inspect, and sends them to mpirun. Ranks that come together
// share one run, which reads their debug information once.
class StackReader {
 public:
  StackReader(EventLoop& loop, std::function<void(const Message&, int job)> send)
      : loop_(loop), send_(std::move(send)) {}

  // Its stack has code places.
  void name(int job, message::Crashed crash);
  void read(int job, int rank, RankProcesses processes);

  bool is_naming_crashes() const { return !crashes_.empty() || naming_.is_busy(); }
  bool is_busy() const { return is_naming_crashes() || !ranks_.empty() || reading_.is_busy(); }

 private:
  struct WantedRank {
    int job;
    int rank;
    RankProcesses processes;
  };

  void name_crashes();
  void read_ranks();

  EventLoop& loop_;
  std::function<void(const Message&, int job)> send_;
  // These wait for the next run.
  std::vector<std::pair<int, message::Crashed>> crashes_;
  std::vector<WantedRank> ranks_;
  InspectionRun naming_{loop_};
  InspectionRun reading_{loop_};
  Subscription naming_soon_;
  Subscription reading_soon_;
};

}  // namespace plait
