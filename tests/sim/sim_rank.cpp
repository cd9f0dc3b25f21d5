#include "tests/sim/sim_rank.hpp"

#include "tests/sim/sim_transport.hpp"

namespace plait::sim {

SimRank::SimRank(Fabric& fabric, int rank) : fabric_(fabric), rank_(rank) {
  std::map<int, std::vector<int>> links_by_transport;
  if (fabric.scenario.shared_memory) links_by_transport[-1] = {memory_link};
  for (int link = 0; link < int(fabric.scenario.network.size()); ++link) {
    links_by_transport[fabric.scenario.network[link].transport].push_back(link);
  }
  for (const auto& entry : links_by_transport) {
    engine.attach(entry.first < 0 ? "memory" : fmt::format("net{}", entry.first), [&](TransportHost& host) {
      auto transport = std::make_unique<SimTransport>(fabric, *this, host, entry.second);
      transports.push_back(transport.get());
      return transport;
    });
  }
}

void SimRank::wake_at(double time) {
  const RunningAs simulator(RunningAs::nobody);
  time = std::max({time, clock, fabric_.now});
  if (time == next_run_) return;
  next_run_ = time;
  fabric_.at(time, [this, time] {
    if (time == next_run_) next_run_ = -1;
    if (clock > fabric_.now) return wake_at(clock);
    run();
  });
}

void SimRank::warn(std::string_view message) {
  const RunningAs simulator(RunningAs::nobody);
  fabric_.warnings.emplace_back(message);
}

void SimRank::run() {
  const RunningAs running(rank_);
  do {
    while (engine.progress()) {
    }
  } while (!engine.arm(*this));
}

}  // namespace plait::sim
