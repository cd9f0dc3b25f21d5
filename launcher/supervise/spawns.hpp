#pragma once

#include "launcher/supervise/job.hpp"

namespace plait {

// Follows each request to spawn, from its arrival until the spawner has closed its line.
class Spawns {
 public:
  // The host of a caller that mpirun has not started.
  static constexpr int owners_host = -1;

  struct Handlers {
    std::function<void(int host, const message::SpawnAnswer&)> answer;
    std::function<void(const message::Failure&)> judge;  // one that the spawner has not heard of after all
  };

  // A request waits up to `patience` for ranks to exit whose slots it needs.
  Spawns(const Job::Surroundings& around, Jobs& jobs, CommandLine line, const JobPlan& first_job,
         Duration patience, Handlers handlers);

  void take(int host, message::SpawnWanted request);
  void line_closed(int host, const message::SpawnLineClosed& closing);
  void host_lost(int host);
  // Tries the requests that wait for slots again.
  void slots_freed();
  // No more jobs start.
  void close() { is_closed_ = true; }

  void job_started(const Job& job);
  void rank_exited(const Job& job, const std::string& rank);
  // Returns whether the failure is the spawner's affair.
  bool take_failure(const Job& job, const message::Failure& failure);

 private:
  using LineName = std::pair<int, int>;  // the host, and its number for the line

  struct Spawn {
    ServiceCall call;
    Subscription waiting;  // for slots
    std::optional<int> job;
    bool has_started = false;
    // The spawner may have closed the line already, and must then not be spared these.
    std::vector<message::Failure> failures;
  };
  using Entry = std::map<LineName, Spawn>::iterator;

  HostStates host_states(int spawning_job);
  Spawner spawner_of(const ServiceCall& call) const;
  void try_to_start(Entry entry, bool may_wait);
  void tell_failure(Entry entry, std::string_view cause) const;
  void give_up(Entry entry);
  Entry entry_of(const Job& job);

  const Job::Surroundings& around_;
  Jobs& jobs_;
  CommandLine line_;  // until the planner takes it
  const JobPlan& first_job_;
  Duration patience_;
  Handlers handlers_;
  std::optional<SpawnPlanner> planner_;
  std::map<LineName, Spawn> spawns_;
  int last_job_ = 0;
  bool is_closed_ = false;
};

}  // namespace plait
