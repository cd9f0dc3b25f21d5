#include "launcher/plan/spawn/spawn_planner.hpp"

#include <algorithm>

#include "launcher/plan/hosts/host_sources.hpp"
#include "launcher/plan/limits.hpp"
#include "launcher/plan/stdin_ranks.hpp"

namespace plait {
namespace {

// What ties a rank to cores by its number would put each job on the cores of the first.
BindingRequest binding_of_spawned(const BindingRequest& first) {
  const bool is_bound_to_units = first.bind_to <= Level::core;
  return {.bind_to = is_bound_to_units ? first.bind_to : Level::automatic,
          .cores_per_rank = first.cores_per_rank,
          .threads_per_rank = first.threads_per_rank,
          .threads_are_cores = first.threads_are_cores,
          .allowed = first.allowed,
          .excluded = first.excluded,
          .gpus_per_rank = first.gpus_per_rank,
          .report = first.report};
}

HostState state_of(const PoolHost& host, const HostStates& states) {
  const auto state = states.find(host.plan.name);
  return state == states.end() ? HostState() : state->second;
}

std::size_t ranks_placed(const std::vector<std::vector<std::size_t>>& places) {
  std::size_t ranks = 0;
  for (const std::vector<std::size_t>& hosts : places) ranks += hosts.size();
  return ranks;
}

}  // namespace

SpawnPlanner::SpawnPlanner(CommandLine line, const JobPlan& first, Machine machine)
    : line_(std::move(line)), machine_(std::move(machine)), allocated_hosts_(line_.pool.size()) {
  if (line_.has_uncounted_cores) line_.pool.front().slots = slots_of_cores(first.binding, machine_);
  int slots = 0;
  for (const PoolHost& host : line_.pool) slots += host.slots;
  spare_slots_ = std::max(0, line_.universe_size.value_or(0) - slots);

  line_.warnings.clear();
  JobPlan& common = line_.job = first;
  common.hosts.clear();
  common.size = 0;
  common.slots = line_.universe_size.value_or(slots);
  common.slots_are_cores = false;
  common.binding = binding_of_spawned(first.binding);
  common.stdin_rank = -1;
  common.environment.erase(std::string(StdinRanks::variable));
}

// Reading a scheduler's grant again takes time, and most spawns need no new daemon.
const BatchJob& SpawnPlanner::batch_job() {
  if (!batch_job_) {
    const std::vector<std::string> notes = line_.warnings;
    batch_job_.emplace(line_, line_.job.environment, machine_);
    line_.warnings = notes;  // the first job has shown the others
  }
  return *batch_job_;
}

std::size_t SpawnPlanner::find_or_add(const Host& host, const Spawner& spawner) {
  HostPool& pool = line_.pool;
  const bool is_spawners = lower_case(host.name) == "localhost";
  const std::string name = !is_spawners ? host.name : spawner.host.empty() ? machine_.name : spawner.host;
  auto known = std::ranges::find_if(pool, [&](const PoolHost& other) {
    return is_same_host(name, other.plan.name) || is_same_host(name, other.plan.node_name);
  });
  if (known != pool.end()) return known - pool.begin();
  const std::optional<bool> is_own_node = batch_job().is_this_host(name);
  const bool is_local =
      is_same_host(name, machine_.name) || (is_own_node ? *is_own_node : machine_.has_address_of(name));
  known = std::ranges::find_if(pool, [](const PoolHost& other) { return other.plan.is_local; });
  if (is_local && known != pool.end()) return known - pool.begin();

  HostPlan plan{.name = name,
                .user = host.user,
                .ssh_port = host.ssh_port,
                .interface = host.interface,
                .is_local = is_local};
  batch_job().allot({&plan, 1});
  pool.push_back({.plan = std::move(plan),
                  .slots = host.slots,
                  .most_ranks = host.most_ranks,
                  .has_stated_slots = host.is_counted,
                  .is_offered = false});
  return pool.size() - 1;
}

SpawnDemand SpawnPlanner::demand_of(const SpawnWish& wish, const Spawner& spawner, const HostStates& states) {
  SpawnDemand demand{.counts = wish.counts,
                     .by_node = wish.by_node || line_.mapping.by_node,
                     .may_oversubscribe = wish.oversubscribes.value_or(line_.mapping.may_oversubscribe())};
  for (const Host& host : wish.added_hosts.hosts()) {
    const std::size_t index = find_or_add(host, spawner);
    line_.pool[index].is_offered = true;
  }
  for (const Host& host : wish.hosts.hosts()) {
    const std::size_t index = find_or_add(host, spawner);
    const auto alias = std::ranges::find(demand.candidates, index, &SpawnDemand::Candidate::host);
    if (alias != demand.candidates.end()) {
      alias->listed += host.slots;
    } else if (host.slots > 0) {
      demand.candidates.push_back({index, host.slots, host.is_counted});
    }
  }
  for (std::size_t index = 0; wish.hosts.empty() && index < line_.pool.size(); ++index) {
    const PoolHost& host = line_.pool[index];
    if (host.is_offered && host.slots > 0 && !state_of(host, states).is_lost)
      demand.candidates.push_back({index});
  }
  return demand;
}

JobPlan SpawnPlanner::job_of(std::vector<SpawnWish> wishes, const Places& places) {
  JobPlan job = line_.job;
  job.programs.clear();
  std::map<std::size_t, std::size_t> index_in_job;
  for (int program = 0; program < std::ssize(wishes); ++program) {
    job.programs.push_back(std::move(wishes[program].program));
    for (const std::size_t host : places[program]) {
      const auto [entry, is_new] = index_in_job.emplace(host, job.hosts.size());
      if (is_new) job.hosts.push_back(line_.pool[host].plan);
      job.hosts[entry->second].ranks.push_back({job.size++, program});
    }
  }
  job.slots = std::max(job.slots, job.size);
  return job;
}

LauncherKind SpawnPlanner::launcher_for(const JobPlan& job, const HostStates& states) {
  std::vector<HostPlan> plans;
  for (const HostPlan& host : job.hosts) {
    if (!state_of({host}, states).has_daemon) plans.push_back(host);
  }
  if (plans.empty()) return job.launcher;
  // A scheduler may also look at the hosts that get no rank.
  for (const PoolHost& host : std::span(line_.pool).first(allocated_hosts_)) plans.push_back(host.plan);
  return batch_job().choose_launcher(plans);
}

std::optional<JobPlan> SpawnPlanner::plan(const SpawnRequest& request, const Spawner& spawner,
                                          const HostStates& states, bool may_wait) {
  Program base = spawner.program;
  base.arguments = line_.common.arguments;
  base.directory.clear();
  base.variables.erase(std::string(StdinRanks::variable));
  std::vector<SpawnWish> wishes;
  std::size_t most = 0;
  for (const SpawnedProgram& asked : request.programs)
    most +=
        wishes.emplace_back(read_spawn_keys(asked, base, spawner.directory, line_.warnings)).counts.back();
  if (most == 0 || most > max_slots)
    fail("{} ranks are asked for, but a job has from 1 to {}", most, max_slots);
  std::vector<SpawnDemand> demands;
  demands.reserve(wishes.size());
  for (const SpawnWish& wish : wishes) demands.push_back(demand_of(wish, spawner, states));

  std::vector<SlotUse> uses;
  uses.reserve(line_.pool.size());
  for (const PoolHost& host : line_.pool) uses.push_back(state_of(host, states).use);
  const auto ranks_with = [&](const std::vector<SlotUse>& used) -> std::size_t {
    try {
      return ranks_placed(place_spawn(demands, line_.pool, used, spare_slots_));
    } catch (const Error&) {
      return 0;
    }
  };
  if (const std::size_t now = may_wait ? ranks_with(uses) : most; now < most) {
    std::vector<SlotUse> later = uses;
    for (SlotUse& use : later) use.ranks = use.lasting;
    if (ranks_with(later) > now) return std::nullopt;
  }

  const Places places = place_spawn(demands, line_.pool, uses, spare_slots_);
  JobPlan job = job_of(std::move(wishes), places);
  if (job.size == 0)
    fail("there is no room for a rank; give mpirun more hosts, or leave out --nooversubscribe");
  if (ranks_placed(places) < most) {
    line_.warnings.emplace_back(
        "a spawn gets fewer ranks than it asks for, as its key soft allows, since no more slots are free; "
        "-usize N lets it fill N slots");
  }
  job.directory = spawner.directory;
  job.parent_port = request.parent_port;
  job.launcher = launcher_for(job, states);
  return job;
}

std::vector<std::string> SpawnPlanner::take_notes() {
  std::vector<std::string> notes = std::exchange(line_.warnings, {});
  std::erase_if(notes, [&](const std::string& note) { return !notes_given_.insert(note).second; });
  return notes;
}

}  // namespace plait
