#include <gmock/gmock.h>

#include "tests/engine/traffic.hpp"
#include "tests/rma/random_program.hpp"

namespace plait::rma {
namespace {

using testing::HasSubstr;
using testing::Not;

// Mostly small enough for fences by records, and with every kind of rail.
sim::Scenario random_job(std::uint64_t seed, std::mt19937_64& random) {
  const int ranks = seed % 25 == 0 ? most_ranks_fenced_by_records + 1 : int(1 + random() % 4);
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
  scenario.delivered_data_may_change = true;
  scenario.seed = seed;
  scenario.shuffle = true;
  scenario.checks_each_step = ranks <= 3;
  return scenario;
}

Flavor random_flavor(const sim::Scenario& scenario, std::mt19937_64& random) {
  const auto flavor = Flavor(random() % 4);
  return flavor == Flavor::shared && scenario.hosts.back() != 0 ? Flavor::allocated : flavor;
}

// A first contact with no working rail fails, so the cuts begin after all ranks have met.
void add_cuts(sim::Simulation& simulation, const sim::Scenario& scenario, std::mt19937_64& random) {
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

TEST(RandomPrograms, AgreeWithTheModelWhileRailsFail) {
  const char* asked = std::getenv("RANDOM_PROGRAMS");
  const std::uint64_t programs = asked != nullptr ? std::stoul(asked) : test::is_sanitized ? 100 : 600;
  std::uint64_t programs_with_failures = 0;
  for (std::uint64_t seed = 1; seed <= programs; ++seed) {
    std::mt19937_64 random(seed);
    const sim::Scenario scenario = random_job(seed, random);
    const Count block_words = seed % 20 == 1 ? 24'000 : seed % 4 == 1 ? 3000 : 16;
    RandomProgram program(int(scenario.hosts.size()), random_flavor(scenario, random), block_words, random);
    SimJob job(scenario);
    add_cuts(job.simulation, scenario, random);
    ASSERT_EQ(job.run([&](SimProcess& process) { program.run(process); }), "") << "seed " << seed;
    programs_with_failures += job.simulation.warnings().empty() ? 0 : 1;
  }
  EXPECT_GT(programs_with_failures, programs / 5);
}

// A rank that gets an error stops, so the others may wait for it.
TEST(RandomPrograms, GiveAnErrorOrTheRightResultWhenAnAllocationFails) {
  const long stride = test::is_sanitized ? 23 : 7;
  for (const Flavor flavor : {Flavor::created, Flavor::allocated, Flavor::dynamic}) {
    bool has_struck = true;
    for (long successes = long(flavor); has_struck; successes += stride) {
      std::mt19937_64 random(std::uint64_t(flavor) + 1);
      RandomProgram program(3, flavor, 8, random);
      SimJob job(sim::Scenario::blocked(3, 2));
      std::string troubles;
      const sim::AllocationFault fault(0, successes);
      troubles = job.run([&](SimProcess& process) { program.run(process); });
      has_struck = fault.has_struck();
      ASSERT_THAT(troubles, Not(HasSubstr("wrong data"))) << "allocation " << successes;
      ASSERT_TRUE(troubles.empty() || troubles.find("failed") != troubles.npos)
          << successes << ": " << troubles;
    }
  }
}

}  // namespace
}  // namespace plait::rma
