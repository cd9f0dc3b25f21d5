#include <gmock/gmock.h>

#include "tests/engine/traffic.hpp"
#include "tests/rma/random_job.hpp"
#include "tests/rma/random_program.hpp"

namespace plait::rma {
namespace {

using testing::HasSubstr;
using testing::Not;

Flavor random_flavor(const sim::Scenario& scenario, std::mt19937_64& random) {
  const auto flavor = Flavor(random() % 4);
  return flavor == Flavor::shared && scenario.hosts.back() != 0 ? Flavor::allocated : flavor;
}

TEST(RandomPrograms, AgreeWithTheModelWhileRailsFail) {
  const char* asked = std::getenv("RANDOM_PROGRAMS");
  const std::uint64_t programs = asked != nullptr ? std::stoul(asked) : test::is_sanitized ? 100 : 600;
  std::uint64_t programs_with_failures = 0;
  for (std::uint64_t seed = 1; seed <= programs; ++seed) {
    std::mt19937_64 random(seed);
    // Mostly small enough for fences by records.
    const int ranks = seed % 25 == 0 ? most_ranks_fenced_by_records + 1 : int(1 + random() % 4);
    sim::Scenario scenario = random_job(ranks, seed, random);
    scenario.delivered_data_may_change = true;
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
