#include <gmock/gmock.h>

#include "tests/engine/traffic.hpp"

namespace plait::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;

// Up to three links, which differ in speed, in frame size, in whether they carry chunks, and in transport.
sim::Scenario unruly_network(std::uint64_t seed, std::mt19937_64& random) {
  std::vector<sim::LinkModel> links;
  for (auto left = 1 + random() % 3; left > 0; --left) {
    sim::LinkModel& link = links.emplace_back(link_of(double(1 + random() % 10), int(random() % 2)));
    if (random() % 4 == 0) link.max_frame = 4096;
    link.max_chunk = std::array<std::size_t, 4>{0, 30'000, 1 << 17, 1 << 20}[random() % 4];
  }
  // With several ranks on a host, pairs also move between rails that work.
  sim::Scenario scenario = seed % 3 == 0 ? sim::Scenario::blocked(4, 2) : sim::Scenario::blocked(2, 1);
  scenario.network = links;
  scenario.shares_host_table = seed % 4 != 0;
  scenario.seed = seed;
  scenario.shuffle = true;
  return scenario;
}

TEST(Failover, DeliversExactlyOnceAndInOrderUnderAnyFaults) {
  constexpr double seconds = 2e-3;
  const std::uint64_t schedules = is_sanitized ? 210 : 2100;
  std::uint64_t schedules_with_failures = 0;
  for (std::uint64_t seed = 1; seed <= schedules && !HasFailure(); ++seed) {
    SCOPED_TRACE(testing::Message() << "seed " << seed);
    std::mt19937_64 random(seed);
    const sim::Scenario scenario = unruly_network(seed, random);
    sim::Simulation simulation(scenario);
    const int ranks = simulation.size();
    for (int rank = 0; rank < ranks * ranks; ++rank)
      simulation.engine(rank / ranks).peers().reach(rank % ranks);
    Traffic traffic(simulation);
    add_mixed_traffic(traffic, ranks, 6 * ranks, seconds / 2, random);

    std::uniform_real_distribution<double> time(1e-6, seconds);
    for (auto faults = 1 + random() % 6; faults > 0; --faults) {
      const int host = int(random() % 2);
      const int link = int(random() % scenario.network.size());
      const double start = time(random);
      const double length = time(random) / 2;
      if (random() % 4 == 0) {
        simulation.at(start, [=, &simulation] { simulation.stall(host, link, length); });
        continue;
      }
      simulation.at(start, [=, &simulation, notice = time(random)] { simulation.cut(host, link, notice); });
      simulation.at(start + length, [=, &simulation] { simulation.restore(host, link); });
    }
    ASSERT_NO_THROW(traffic.finish());
    schedules_with_failures += simulation.warnings().empty() ? 0 : 1;
  }
  EXPECT_GT(schedules_with_failures, schedules * 2 / 3);
}

// Returns false if the traffic was over before that step.
bool survives_cut_at_step(int step, int links, int link, double notice) {
  sim::Simulation simulation(two_hosts(std::vector(links, link_of(10))));
  Traffic traffic(simulation);
  for (const int rank : {0, 1}) {
    traffic.add(rank, 1 - rank, {8});
    traffic.add(rank, 1 - rank, {.size = 140'000, .strided_receive = rank == 0});
    traffic.add(rank, 1 - rank, {.size = 8, .mode = SendMode::synchronous});
  }
  if (!simulation.run_until([&] { return step-- == 0; })) return false;
  simulation.cut(0, link, notice);
  simulation.at(simulation.now() + 1e-4, [&] { simulation.restore(0, link); });
  traffic.finish();
  return true;
}

TEST(Failover, SurvivesACutAtEveryStepOfTheProtocols) {
  for (const auto& [links, link] : {std::pair{1, 0}, {2, 0}, {2, 1}}) {
    for (const double notice : {0.0, 1e-3}) {
      int step = 1;
      while (survives_cut_at_step(step, links, link, notice)) {
        ASSERT_FALSE(HasFailure()) << "step " << step << ", link " << link << " of " << links;
        ++step;
      }
      EXPECT_GT(step, 20);
    }
  }
}

std::uint64_t bytes_sent_on(sim::Simulation& simulation, int link) {
  for (const RailState& state : simulation.engine(0).peers().find(1)->rails()) {
    if (state.rail.traits().name == fmt::format("link{}", link)) return state.bytes_sent;
  }
  return 0;
}

TEST(Failover, WarnsOnceAndUsesARailThatReturns) {
  sim::Simulation simulation(two_hosts({link_of(1), link_of(1)}));
  Traffic traffic(simulation);
  for (int i = 0; i < 12; ++i) traffic.add(0, 1, {1 << 20}, i * 0.01);
  std::uint64_t sent_before_return = 0;
  simulation.at(0.011, [&] { simulation.cut(0, 1, 0.002); });
  simulation.at(0.05, [&] {
    sent_before_return = bytes_sent_on(simulation, 1);
    simulation.restore(0, 1);
  });
  traffic.finish();
  EXPECT_THAT(simulation.warnings(), ElementsAre(AllOf(HasSubstr("link1"), HasSubstr("host1"))));
  EXPECT_GT(bytes_sent_on(simulation, 1), sent_before_return + (2 << 20));
}

TEST(Failover, FallsBackToTheNextTransport) {
  for (const double cut_at : {0.0, 0.002}) {
    sim::Simulation simulation(two_hosts({link_of(10, 0), link_of(10, 1)}));
    simulation.at(cut_at, [&] { simulation.cut(0, 0, 0.001); });
    Traffic traffic(simulation);
    for (int i = 0; i < 4; ++i) traffic.add(0, 1, {1 << 20});
    traffic.finish();
    EXPECT_THAT(simulation.warnings(), ElementsAre(HasSubstr("falling back to net1")));
  }
}

TEST(Failover, GivesUpAfterTheTimeoutAndNamesBothHosts) {
  sim::Simulation simulation(two_hosts({link_of(1)}));
  const Bytes data(1 << 20);
  Bytes memory(data.size());
  const Request* send = simulation.engine(0).send(1, {1, 0, 0}, buffer_of(data));
  const Request& receive = simulation.engine(1).receive(0, {1, 0, 0}, buffer_of(memory));
  simulation.at(0.001, [&] { simulation.cut(1, 0, 2); });
  ASSERT_TRUE(simulation.run_until([&] { return send->done() && receive.done(); }));
  EXPECT_NEAR(simulation.now(), 62, 0.5);
  EXPECT_EQ(send->status.error, ErrorClass::other);
  EXPECT_EQ(receive.status.error, ErrorClass::other);
  EXPECT_THAT(std::string(Engine::failure_of(*send)), AllOf(HasSubstr("host0"), HasSubstr("host1")));
  EXPECT_EQ(simulation.engine(0).send(1, {1, 0, 0}, {})->status.error, ErrorClass::other);
  EXPECT_EQ(simulation.engine(0).receive(1, {1, 1, 0}, {}).status.error, ErrorClass::other);
}

TEST(Failover, ReportsAPeerThatWasNeverReached) {
  sim::Simulation simulation(two_hosts({link_of(1)}));
  simulation.cut(1, 0, 0);
  simulation.engine(0).send(1, {1, 0, 0}, {});
  simulation.settle();
  EXPECT_THAT(simulation.warnings(), ElementsAre(HasSubstr("net0: every link is cut")));
}

}  // namespace
}  // namespace plait::test
