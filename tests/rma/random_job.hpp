#pragma once

#include <random>

#include "tests/engine/traffic.hpp"

namespace plait::rma {

// With every kind of rail.
inline sim::Scenario random_job(int ranks, std::uint64_t seed, std::mt19937_64& random) {
  sim::Scenario scenario = sim::Scenario::blocked(ranks, int(1 + random() % 3));
  scenario.network.clear();
  for (auto left = 1 + random() % 3; left > 0; --left) {
    sim::LinkModel& link =
        scenario.network.emplace_back(test::link_of(double(1 + random() % 10), int(random() % 2)));
    if (random() % 4 == 0) link.max_frame = 1024;
    link.max_chunk = std::array<std::size_t, 3>{0, 30'000, 1 << 20}[random() % 3];
  }
  scenario.shared_memory = random() % 8 != 0;
  scenario.direct_copy = random() % 2 == 0;
  scenario.seed = seed;
  scenario.shuffle = true;
  scenario.checks_each_step = ranks <= 3;
  return scenario;
}

// A first contact with no working rail fails, so the cuts begin after all ranks have met.
inline void add_cuts(sim::Simulation& simulation, const sim::Scenario& scenario, std::mt19937_64& random) {
  for (int rank = 0; rank < simulation.size(); ++rank) {
    for (int peer = 0; peer < rank; ++peer) simulation.engine(rank).peers().reach(peer);
  }
  std::uniform_real_distribution<double> time(1e-4, 2e-3);
  for (auto cuts = random() % 6; cuts > 0; --cuts) {
    const int host = scenario.hosts[random() % scenario.hosts.size()];
    const int link = int(random() % scenario.network.size());
    const double start = time(random);
    simulation.at(start, [=, &simulation, notice = time(random) / 4] { simulation.cut(host, link, notice); });
    simulation.at(start + time(random) / 2, [=, &simulation] { simulation.restore(host, link); });
  }
}

}  // namespace plait::rma
