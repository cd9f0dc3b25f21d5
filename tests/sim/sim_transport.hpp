#pragma once

#include <deque>
#include <map>

#include "tests/sim/sim_rail.hpp"
#include "tests/sim/sim_rank.hpp"

namespace plait::sim {

// The simulated links with one LinkModel::transport number, or else the memory inside a host.
class SimTransport final : public Transport, private SharedMemory {
 public:
  SimTransport(Fabric& world, SimRank& owner, TransportHost& engine, std::vector<int> links, int first)
      : fabric(world), rank(owner), first_rank(first), host_(engine), links_(std::move(links)) {}

  // Runs `action` in the next poll.
  void deliver(std::function<void()> action);
  void for_each_rail(int link, const std::function<void(SimRail&)>& action);

  std::string address() const override { return "simulated"; }
  bool may_reach(int peer) const override { return !is_memory() || host_.is_local(peer); }
  void connect(int peer) override;
  bool poll() override;
  bool arm(Wakeups& wakeups) override;
  SharedMemory* shared_memory() override { return is_memory() ? this : nullptr; }

  // The engine, which runs as its rank until the end of the expression.
  auto host() {
    struct Entry {
      TransportHost* operator->() const { return &host; }
      TransportHost& host;
      RunningAs running;
    };
    return Entry{host_, RunningAs(rank.number)};
  }

  Fabric& fabric;
  SimRank& rank;
  const int first_rank;  // what the simulation calls the rank that the engine calls 0
  // For Simulation::starve and break_transport: what a poll throws, if anything.
  std::function<void()> fault;

 private:
  struct Memory;

  std::unique_ptr<SharedRegion> create(std::uint64_t key, std::size_t size,
                                       std::span<const int> peers) override;
  std::unique_ptr<SharedRegion> attach(int owner, std::uint64_t key) override;
  void wake(int peer) override;

  bool is_memory() const { return links_.front() == memory_link; }
  SimTransport& counterpart(int peer) const;
  SimRail& add_rail(int peer, int link);

  TransportHost& host_;
  std::vector<int> links_;
  std::multimap<int, SimRail> rails_;  // by peer
  std::vector<std::function<void()>> inbox_;
  double next_attempt_ = 0;  // while there is a fault
  std::map<std::pair<int, std::uint64_t>, std::shared_ptr<Memory>> offers_;
};

}  // namespace plait::sim
