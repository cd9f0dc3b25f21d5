// Times here are the simulator's, so they are the same on every run.
#include "tests/engine/traffic.hpp"

namespace plait::test {
namespace {

// Seconds for windows of messages from rank 0 to rank 1, each begun when the last has arrived.
double stream(sim::Simulation& simulation, std::size_t size, int window, int windows) {
  const Bytes data(size);
  Bytes memory(size);
  const double start = simulation.now();
  for (int round = 0; round < windows; ++round) {
    std::vector<Request*> receives;
    for (int i = 0; i < window; ++i) {
      receives.push_back(&simulation.engine(1).receive(0, {1, 0, 0}, buffer_of(memory)));
      if (Request* send = simulation.engine(0).send(1, {1, 0, 0}, buffer_of(data)))
        simulation.engine(0).release(*send);
    }
    for (Request* receive : receives) {
      EXPECT_TRUE(simulation.run_until([&] { return receive->done(); }));
      simulation.engine(1).release(*receive);
    }
  }
  return simulation.now() - start;
}

double gigabits_of(sim::Simulation& simulation) {
  stream(simulation, 4 << 20, 4, 2);
  return 4.0 * (16 << 20) / stream(simulation, 4 << 20, 4, 4) / 125e6;
}

TEST(Striping, FillsEqualRails) {
  sim::Simulation simulation(two_hosts({link_of(1), link_of(1), link_of(1), link_of(1)}));
  EXPECT_GT(gigabits_of(simulation), 4 * 0.97);
}

TEST(Striping, FillsUnequalRailsAndFollowsAChangeOfSpeed) {
  sim::Simulation simulation(two_hosts({link_of(1), link_of(4)}));
  EXPECT_GT(gigabits_of(simulation), 5 * 0.95);
  simulation.set_speed(0, 1, 0.2 * 125e6);
  EXPECT_GT(gigabits_of(simulation), 1.2 * 0.95);
  simulation.set_speed(0, 1, 4 * 125e6);
  EXPECT_GT(gigabits_of(simulation), 5 * 0.95);
}

TEST(Striping, SlowRailSlowsNoMessageSize) {
  for (const double slow : {0.01, 1.0}) {
    for (std::size_t size = 4 << 10; size <= 4 << 20; size *= 4) {
      sim::Simulation alone(two_hosts({link_of(10)}));
      sim::Simulation both(two_hosts({link_of(slow), link_of(10)}));
      for (sim::Simulation* each : {&alone, &both}) stream(*each, size, 4, int((4 << 20) / size) + 1);
      EXPECT_LT(stream(both, size, 1, 8), 1.02 * stream(alone, size, 1, 8)) << size << " bytes, " << slow;
    }
  }
}

TEST(Striping, RepliesTakeTheFastRailAlthoughItSeemedNoNearer) {
  sim::LinkModel slow = link_of(0.1);
  slow.latency = 1e-6;
  sim::Simulation simulation(two_hosts({slow, link_of(10)}));
  const auto frame_rail_of = [&](int rank) {
    return simulation.engine(rank).peers().find(1 - rank)->frame_rail()->rail.traits().name;
  };
  stream(simulation, 8, 1, 4);
  ASSERT_EQ(frame_rail_of(1), "link0");
  stream(simulation, 32 << 10, 4, 200);
  EXPECT_EQ(frame_rail_of(0), "link1");
  EXPECT_EQ(frame_rail_of(1), "link1");
}

TEST(Striping, SmallMessagesDoNotWaitBehindBulkData) {
  sim::Simulation simulation(two_hosts({link_of(10)}));
  const Bytes data(32 << 20);
  Bytes memory(data.size());
  const Request& bulk = simulation.engine(1).receive(0, {1, 0, 1}, buffer_of(memory));
  simulation.engine(0).send(1, {1, 0, 1}, buffer_of(data));
  simulation.run_until([&] { return simulation.now() > 0.002; });
  const double two_chunks = 2.0 * (1 << 20) / 1.25e9;
  EXPECT_LT(stream(simulation, 8, 1, 4), 4 * 1.1 * two_chunks);
  EXPECT_FALSE(bulk.done());
  EXPECT_TRUE(simulation.run_until([&] { return bulk.done(); }));
}

}  // namespace
}  // namespace plait::test
