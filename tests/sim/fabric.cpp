#include "tests/sim/fabric.hpp"

#include <algorithm>

#include "tests/sim/sim_rank.hpp"

namespace plait::sim {

// In a larger job each engine checks itself now and then.
constexpr std::size_t most_ranks_checked_at_each_step = 8;

Fabric::Fabric(Scenario described) : scenario(std::move(described)) {
  const int hosts = *std::max_element(scenario.hosts.begin(), scenario.hosts.end()) + 1;
  std::vector<Port> host_ports;
  host_ports.reserve(scenario.network.size());
  for (const LinkModel& link : scenario.network)
    host_ports.push_back({.bytes_per_second = link.bytes_per_second});
  ports.assign(hosts, host_ports);
  for (int host = 0; host < hosts; ++host) host_names.push_back(fmt::format("host{}", host));

  if (job_sizes.empty()) job_sizes.push_back(int(scenario.hosts.size()));
  for (std::uint64_t job = 0; job < job_sizes.size(); ++job) {
    for (int rank = 0; rank < job_sizes[job]; ++rank) names.push_back({{1, job}, rank});
  }

  std::vector<int> residents(hosts);
  std::vector<int> placed(hosts);
  for (const int host : scenario.hosts) ++residents[host];
  for (const int count : residents) {
    const bool is_shared = scenario.shares_host_table && hosts > 1 && count > 1;
    host_tables.push_back(is_shared ? std::make_unique<HostTableMemory>() : nullptr);
  }
  for (const int host : scenario.hosts) {
    packages.push_back(placed[host]++ * scenario.packages_per_host / residents[host]);
    ranks.push_back(std::make_unique<SimRank>(*this, int(ranks.size())));
  }
}

Fabric::~Fabric() = default;

void Fabric::at(double time, std::function<void()> action) {
  events_.push({std::max(time, now), events_made_++, std::move(action)});
}

bool Fabric::step() {
  if (events_.empty()) return false;
  now = events_.top().time;
  const std::function<void()> action = std::move(events_.top().action);
  events_.pop();
  action();
  return true;
}

void Fabric::check_invariants(int rank) {
  if (ranks.size() > most_ranks_checked_at_each_step || !scenario.checks_each_step) return;
  ranks[rank]->engine.check_invariants();
  check_credit(rank, false);
}

void Fabric::check_credit(int rank, bool is_settled) const {
  if (job_sizes.size() > 1) return;  // there two ranks have different numbers for one peer
  const Engine& receiver = ranks[rank]->engine;
  for (const Peer* from : receiver.peers().known()) {
    const Peer* to = ranks[from->id()]->engine.peers().find(rank);
    if (to == nullptr || to->is_lost() || from->is_lost() || ranks[rank]->is_dead ||
        ranks[from->id()]->is_dead)
      continue;
    std::int64_t credit = to->credit + from->consumed;
    receiver.for_each_message([&](const Message& message) {
      if (message.peer == from->id() && message.has_payload()) credit += FlowControl::cost_of(message.bytes);
    });
    invariant(is_settled ? credit == from->allowance : credit <= from->allowance, "credit is conserved");
  }
}

double Fabric::jitter(double limit) {
  return scenario.shuffle ? std::uniform_real_distribution<double>(0, limit)(random_) : 0;
}

}  // namespace plait::sim
