// Leaving a joined domain, in the simulator.
#include "engine/protocols/departure.hpp"

#include <gtest/gtest.h>

#include <deque>
#include <numeric>
#include <random>

#include "tests/sim/simulation.hpp"

namespace plait {
namespace {

// Two jobs that have joined, and whose ranks each hold the domain to the end, as at finalize. A simulated
// transport cannot be destroyed while others run.
struct JoinedJobs {
  explicit JoinedJobs(std::uint64_t seed) : simulation(scenario_for(seed)) {
    simulation.join_jobs();
    for (int rank = 0; rank < simulation.size(); ++rank) {
      Engine& engine = simulation.engine(rank);
      Domain& domain = engine.peers().domain_of(engine.job().size());
      departures.emplace_back(engine).adopt(domain);
      uses.push_back(std::make_unique<DomainRef>(domain));
    }
  }

  static sim::Scenario scenario_for(std::uint64_t seed) {
    sim::Scenario scenario = sim::Scenario::blocked(7, 2);
    scenario.job_sizes = {3, 4};
    scenario.seed = seed;
    scenario.shuffle = true;
    return scenario;
  }

  bool has_left(int rank) { return (**uses[rank]).is_leaving && !departures[rank].is_leaving_any(); }

  sim::Simulation simulation;
  std::vector<std::unique_ptr<DomainRef>> uses;
  std::deque<DepartureProtocol> departures;
};

TEST(Departure, NoRankLeavesBeforeTheLastHasLetGo) {
  for (std::uint64_t seed = 0; seed < 20; ++seed) {
    JoinedJobs jobs(seed);
    std::vector<int> order(jobs.uses.size());
    std::iota(order.begin(), order.end(), 0);
    std::shuffle(order.begin(), order.end(), std::mt19937_64(seed));
    for (const int rank : order) {
      for (const int other : order) ASSERT_FALSE(jobs.has_left(other));
      jobs.departures[rank].leave_all();
      jobs.simulation.settle();
    }
    for (const int rank : order) EXPECT_TRUE(jobs.has_left(rank));
    EXPECT_TRUE(jobs.simulation.warnings().empty());
  }
}

}  // namespace
}  // namespace plait
