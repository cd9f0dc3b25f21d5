#include "tests/engine/traffic.hpp"

namespace plait::test {
namespace {

// Ranks 0 and 1 are one job, and 2 to 4 another. Each has a rank on host 1.
TEST(Directory, GrowsWhenJobsJoin) {
  sim::Scenario scenario;
  scenario.hosts = {0, 1, 1, 2, 2};
  scenario.job_sizes = {2, 3};
  sim::Simulation simulation(scenario);
  Engine& parent = simulation.engine(1);
  ASSERT_EQ(parent.peers().size(), 2);
  const Bytes data = pattern(300'000, 1);
  Bytes own_memory(data.size());
  const Request& under_way = parent.receive(0, {1, 0, 0}, buffer_of(own_memory));
  simulation.engine(0).send(1, {1, 0, 0}, buffer_of(data));

  simulation.join_jobs();
  EXPECT_EQ(parent.peers().host_of(2 + 2), parent.peers().host_of(1));
  EXPECT_EQ(parent.peers().host_name(2 + 4), "host2");
  EXPECT_EQ(parent.peers().title_of(2 + 4), "rank 2 of job 1");
  EXPECT_EQ(parent.peers().peers_named(parent.peers().name_of(0)), (std::vector{0, 2 + 0}));
  // Each rank numbers its own job first, so the children know the parent as peer 3 + 1.
  for (const int child : {2, 4}) {
    Bytes memory(data.size());
    Bytes echo(8);
    const Request& receive =
        simulation.engine(child).receive(any_source, {9, any_source, 0}, buffer_of(memory));
    parent.send(2 + child, {9, 1, 0}, buffer_of(data));
    simulation.engine(child).send(3 + 1, {9, by_sender, 1}, Buffer::dense(data.data(), 8));
    const Request& answer = parent.receive(2 + child, {9, 2 + child, 1}, buffer_of(echo));
    simulation.settle();
    ASSERT_TRUE(receive.done() && answer.done());
    EXPECT_EQ(receive.peer, 3 + 1);
    EXPECT_TRUE(same(memory, data));
    EXPECT_EQ(parent.peers().find(2 + child)->frame_rail()->carrier.name, child == 2 ? "memory" : "net0");
  }
  EXPECT_TRUE(under_way.done() && same(own_memory, data));
}

}  // namespace
}  // namespace plait::test
