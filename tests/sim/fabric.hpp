#pragma once

#include <array>
#include <deque>
#include <map>
#include <memory>
#include <queue>
#include <random>
#include <vector>

#include "tests/sim/simulation.hpp"

namespace plait::sim {

class SimRank;

// One host's end of one network link.
struct Port {
  double bytes_per_second = 0;
  double sending_until = 0;
  double receiving_until = 0;
  bool is_cut = false;
  std::size_t largest_packet = SIZE_MAX;
  std::uint64_t bytes_sent = 0;
};

// Small, so that the larger simulations fill it.
struct alignas(64) HostTableMemory {
  std::array<std::byte, 8 << 10> bytes{};
};

// The simulated world: its clock, its events, and what ranks share.
class Fabric {
 public:
  explicit Fabric(Scenario described);
  ~Fabric();

  void at(double time, std::function<void()> action);
  // Runs the next event; false if there is none.
  bool step();

  // Seeded, from 0 up to `limit`; 0 unless the scenario shuffles.
  double jitter(double limit);
  bool happens(double probability) { return scenario.shuffle && jitter(1) < probability; }

  // Of one rank's engine, and of the credit between it and its peers.
  void check_invariants(int rank);
  // Once nothing is on its way, no credit is missing.
  void check_credit(int rank, bool is_settled) const;

  Port& port(int rank, int link) { return ports[scenario.hosts[rank]][link]; }

  const Scenario scenario;
  const Secret secret = Secret::random();
  double now = 0;
  std::vector<std::string> host_names;
  std::vector<std::vector<Port>> ports;
  std::vector<std::unique_ptr<HostTableMemory>> host_tables;  // null where none is shared
  std::vector<int> packages;
  std::vector<int> job_sizes = scenario.job_sizes;
  std::vector<ProcessName> names;
  std::uint64_t network_bytes = 0;
  std::size_t shared_bytes = 0;
  std::vector<std::string> warnings;
  std::vector<std::unique_ptr<SimRank>> ranks;

 private:
  struct Event {
    double time;
    std::uint64_t order;
    mutable std::function<void()> action;
    bool operator<(const Event& other) const {
      return std::pair(time, order) > std::pair(other.time, other.order);
    }
  };

  std::priority_queue<Event> events_;
  std::uint64_t events_made_ = 0;
  std::mt19937_64 random_{scenario.seed};
};

}  // namespace plait::sim
