#pragma once

#include <set>

#include "launcher/supervise/outcome.hpp"
#include "launcher/system/inspection_run.hpp"

namespace plait {

// Prints the profile of jobs that do not reach MPI_Finalize: at their end, or a second after SIGTERM if they
// outlive that.
class ProfileCollector {
 public:
  ProfileCollector(EventLoop& loop, Console& console, const Outcome& outcome)
      : loop_(loop), console_(console), outcome_(outcome) {}

  void take(int job, message::ProfileSoFar news);
  // For when all jobs have ended. The loop must run on while this is busy.
  void finish();
  bool is_busy() const { return formatting_.is_busy(); }

 private:
  void print();
  void print_after(int last_job);

  EventLoop& loop_;
  Console& console_;
  const Outcome& outcome_;
  std::map<int, std::map<int, ProfileCopy>> jobs_;  // by job and rank
  std::set<int> finalized_;                         // jobs that have printed their own
  std::optional<Instant> last_printed_;
  InspectionRun formatting_{loop_};
  Subscription gathering_;
};

}  // namespace plait
