#pragma once

#include <map>

#include "launcher/plan/schedulers/batch_job.hpp"
#include "launcher/plan/spawn/spawn_keys.hpp"
#include "launcher/plan/spawn/spawn_placement.hpp"

namespace plait {

// What mpirun has on a host at present.
struct HostState {
  SlotUse use;
  bool has_daemon = false;
  bool is_lost = false;  // then it is used again only if a spawn names it
};
using HostStates = std::map<std::string, HostState>;  // by HostPlan::name

struct Spawner {
  Program program;
  std::string host;  // empty: mpirun's
  std::string directory;
};

// Turns a request to spawn into the plan of a further job.
class SpawnPlanner {
 public:
  // `line` is as plan_job has left it, with `first` for its result.
  SpawnPlanner(CommandLine line, const JobPlan& first, Machine machine);

  // The plan lacks its number. If `may_wait`, there is none while ranks that may be about to exit keep it
  // from being larger. Throws Error, with the cause and the remedy.
  std::optional<JobPlan> plan(const SpawnRequest& request, const Spawner& spawner, const HostStates& states,
                              bool may_wait);
  // Those that are new since the last call. None is given twice.
  std::vector<std::string> take_notes();

  const HostPool& pool() const { return line_.pool; }

 private:
  using Places = std::vector<std::vector<std::size_t>>;

  const BatchJob& batch_job();
  std::size_t find_or_add(const Host& host, const Spawner& spawner);
  SpawnDemand demand_of(const SpawnWish& wish, const Spawner& spawner, const HostStates& states);
  JobPlan job_of(std::vector<SpawnWish> wishes, const Places& places);
  LauncherKind launcher_for(const JobPlan& job, const HostStates& states);

  CommandLine line_;  // its job is what all spawned jobs have in common
  Machine machine_;
  std::size_t allocated_hosts_;  // the first of the pool
  int spare_slots_ = 0;
  std::optional<BatchJob> batch_job_;
  std::set<std::string> notes_given_;
};

}  // namespace plait
