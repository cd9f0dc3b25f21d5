#include "launcher/supervise/spawns.hpp"

#include <algorithm>

namespace plait {

Spawns::Spawns(const Job::Surroundings& around, Jobs& jobs, CommandLine line, const JobPlan& first_job,
               Duration patience, Handlers handlers)
    : around_(around),
      jobs_(jobs),
      line_(std::move(line)),
      first_job_(first_job),
      patience_(patience),
      handlers_(std::move(handlers)) {}

void Spawns::take(int host, message::SpawnWanted request) {
  try_to_start(spawns_.emplace(LineName(host, request.line), Spawn{std::move(request.call)}).first, true);
}

void Spawns::slots_freed() {
  std::vector<LineName> waiting;
  for (const auto& [line, spawn] : spawns_) {
    if (spawn.waiting) waiting.push_back(line);
  }
  for (const LineName& line : waiting) {
    if (const auto entry = spawns_.find(line); entry != spawns_.end()) try_to_start(entry, true);
  }
}

// A spawner and its ancestors are not expected to exit meanwhile.
HostStates Spawns::host_states(int spawning_job) {
  HostStates states;
  for (int host = 0; host < around_.hosts.size(); ++host) {
    const bool is_gone = around_.hosts.is_gone(host);
    states[around_.hosts.plan_of(host).name] = {.has_daemon = !is_gone, .is_lost = is_gone};
  }
  std::set<int> lasting = {0};
  for (auto job = jobs_.find(spawning_job); job != jobs_.end() && lasting.insert(job->first).second;)
    job = jobs_.find(job->second.parent());
  for (const auto& [number, job] : jobs_) job.count_slots(states, lasting.contains(number));
  // There the first job is the process that has started mpirun.
  for (const PoolHost& host : planner_->pool()) {
    if (jobs_.contains(0) || !host.plan.is_local) continue;
    SlotUse& use = states[host.plan.name].use;
    use = {use.ranks + 1, use.lasting + 1};
  }
  return states;
}

Spawner Spawns::spawner_of(const ServiceCall& call) const {
  const auto job = jobs_.find(static_cast<int>(call.caller.job.number));
  std::optional<Spawner> spawner =
      job == jobs_.end() ? std::nullopt : job->second.spawner_at(call.caller.rank);
  if (!spawner) spawner = {first_job_.programs.front()};
  spawner->directory = call.directory;
  return *std::move(spawner);
}

void Spawns::try_to_start(Entry entry, bool may_wait) {
  Spawn& spawn = entry->second;
  const int parent = static_cast<int>(spawn.call.caller.job.number);
  std::optional<JobPlan> plan;
  try {
    if (is_closed_) fail("mpirun is ending its jobs");
    if (!planner_) planner_.emplace(std::move(line_), first_job_, this_machine(first_job_.environment));
    plan = planner_->plan(spawn.call.request, spawner_of(spawn.call), host_states(parent), may_wait);
  } catch (const Error& error) {
    tell_failure(entry, error.what());
    return give_up(entry);
  }
  for (const std::string& note : planner_->take_notes()) around_.console.note(note);
  if (!plan) {
    if (!spawn.waiting)
      spawn.waiting = around_.loop.after(patience_, [this, entry] { try_to_start(entry, false); });
    return;
  }
  spawn.waiting.reset();
  spawn.job = plan->number = ++last_job_;
  jobs_.try_emplace(last_job_, around_, *std::move(plan), parent).first->second.start();
}

Spawns::Entry Spawns::entry_of(const Job& job) {
  return std::ranges::find_if(spawns_,
                              [&](const auto& entry) { return entry.second.job == job.plan().number; });
}

void Spawns::job_started(const Job& job) {
  const auto entry = entry_of(job);
  if (entry == spawns_.end()) return;
  entry->second.has_started = true;
  SpawnNews news{.ranks_started = std::vector<int>(job.plan().programs.size())};
  for (const HostPlan& host : job.plan().hosts) {
    for (const RankPlan& rank : host.ranks) ++news.ranks_started[rank.program];
  }
  handlers_.answer(entry->first.first, {entry->first.second, std::move(news)});
}

bool Spawns::take_failure(const Job& job, const message::Failure& failure) {
  const auto entry = entry_of(job);
  if (entry == spawns_.end() || (entry->second.has_started && !failure.ends_job)) return false;
  Spawn& spawn = entry->second;
  if (spawn.failures.empty()) tell_failure(entry, failure.text);
  spawn.failures.push_back(failure);
  if (!spawn.has_started) give_up(entry);
  return true;
}

// A spawner listens only until the job has connected, which no rank that calls MPI_Init can exit before.
void Spawns::rank_exited(const Job& job, const std::string& rank) {
  const auto entry = entry_of(job);
  if (entry != spawns_.end() && entry->second.has_started)
    tell_failure(entry, rank + " exited without calling MPI_Init, and sessions alone do not meet a parent");
}

void Spawns::tell_failure(Entry entry, std::string_view cause) const {
  std::vector<std::string> names;
  for (const SpawnedProgram& program : entry->second.call.request.programs) {
    if (!program.arguments.empty() && std::ranges::count(names, program.arguments.front()) == 0)
      names.push_back(program.arguments.front());
  }
  const std::string text = cause.starts_with("cannot start ") && entry->second.job
                               ? std::string(cause)
                               : fmt::format("cannot spawn {}: {}", join(names, ", "), cause);
  handlers_.answer(entry->first.first, {entry->first.second, {.failure = text}});
}

void Spawns::give_up(Entry entry) {
  const auto job = jobs_.find(entry->second.job.value_or(-1));
  spawns_.erase(entry);
  if (job != jobs_.end()) job->second.cancel();
}

void Spawns::line_closed(int host, const message::SpawnLineClosed& closing) {
  const auto entry = spawns_.find({host, closing.line});
  if (entry == spawns_.end()) return;
  if (!closing.keeps_job || !entry->second.has_started) return give_up(entry);
  const std::vector<message::Failure> failures = std::move(entry->second.failures);
  spawns_.erase(entry);
  for (const message::Failure& failure : failures) handlers_.judge(failure);
}

void Spawns::host_lost(int host) {
  for (auto entry = spawns_.lower_bound({host, 0}); entry != spawns_.end() && entry->first.first == host;)
    give_up(entry++);
}

}  // namespace plait
