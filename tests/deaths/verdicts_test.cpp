// Only mpirun's news is a death.
#include "tests/deaths/deaths.hpp"

namespace plait::test {
namespace {

// Ranks 0 and 1 wait for each other, and then the link between them is cut.
class Verdicts : public testing::Test {
 protected:
  Verdicts() {
    simulation.engine(0).send(1, {8, 0, 1}, {});
    simulation.settle();
    simulation.cut(1, 0, 1e-3);
  }

  void run_for(double seconds) {
    simulation.run_until([&, end = simulation.now() + seconds] { return simulation.now() > end; });
  }

  sim::Simulation simulation{tolerant({0, 1})};
  const std::array<Request*, 2> receives{&simulation.engine(0).receive(1, {8, 1, 0}, {}),
                                         &simulation.engine(1).receive(0, {8, 0, 0}, {})};
};

TEST_F(Verdicts, NoRequestFailsBeforeTheNews) {
  run_for(95);
  EXPECT_FALSE(receives[0]->done() || receives[1]->done());
  simulation.kill(1);
  simulation.settle();
  EXPECT_EQ(receives[0]->status.error, ErrorClass::process_failed);
  EXPECT_EQ(receives[0]->fault.message(), "rank 1 was killed");
  EXPECT_FALSE(simulation.is_dead(0));
  EXPECT_THAT(simulation.warnings(), testing::Contains(testing::HasSubstr("lost the net0 rail")));
}

TEST_F(Verdicts, ALinkThatComesBackMeanwhileGoesOn) {
  run_for(80);
  simulation.restore(1, 0);
  simulation.engine(1).send(0, {8, 1, 0}, {});
  simulation.settle();
  EXPECT_TRUE(receives[0]->done() && receives[0]->status.error == ErrorClass::success);
  EXPECT_EQ(survivors_in(simulation).size(), 2);
}

TEST_F(Verdicts, WithoutNewsTheHigherRankEnds) {
  simulation.settle();
  EXPECT_EQ(survivors_in(simulation), std::vector{0});
  EXPECT_EQ(receives[0]->status.error, ErrorClass::process_failed);
  EXPECT_THAT(simulation.warnings().back(),
              testing::HasSubstr("mpirun holds to be alive: cannot reach rank 0"));
}

TEST(Verdict, TheLowerRankEndsIfTheHigherNeverNotices) {
  sim::Simulation simulation(tolerant({0, 1}));
  simulation.cut(1, 0, 1e-3);
  simulation.engine(0).send(1, {8, 0, 0}, {}, SendMode::synchronous);
  simulation.settle();
  EXPECT_EQ(survivors_in(simulation), std::vector{1});
}

TEST(Verdict, WhatTheDeadHasLeftInMemoryStillArrives) {
  sim::Simulation simulation(tolerant({0, 0}));
  simulation.engine(1).send(0, {8, 1, 0}, {});
  simulation.settle();
  simulation.kill(1);
  simulation.settle();
  EXPECT_EQ(simulation.engine(0).receive(1, {8, 1, 0}, {}).status.error, ErrorClass::success);
  EXPECT_EQ(simulation.engine(0).receive(1, {8, 1, 0}, {}).status.error, ErrorClass::process_failed);
}

}  // namespace
}  // namespace plait::test
