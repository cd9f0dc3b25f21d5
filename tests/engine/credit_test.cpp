// Loans of credit, in jobs that are too large for an even share.
#include "tests/engine/traffic.hpp"

namespace plait::test {
namespace {

constexpr int most_large_loans = 112;

class Loans : public testing::Test {
 protected:
  static constexpr int ranks = 1000;

  // Each of these ranks sends rank 0 a medium message. Returns how many went eagerly.
  int send_round(int first, int senders, bool is_received = true) {
    int eager = 0;
    for (int rank = first; rank < first + senders; ++rank) {
      Request* send = simulation.engine(rank).send(0, {5, rank, 0}, buffer_of(data));
      eager += send == nullptr;
      if (send != nullptr) simulation.engine(rank).release(*send);
      if (is_received) root.release(root.receive(rank, {5, rank, 0}, buffer_of(memory)));
    }
    simulation.settle();
    root.check_invariants();
    return eager;
  }

  sim::Simulation simulation{sim::Scenario::blocked(ranks, 24)};
  Engine& root = simulation.engine(0);
  const Bytes data = pattern(50'000, 3);
  Bytes memory = Bytes(data.size());
};

TEST_F(Loans, FollowThePeersThatAreActive) {
  for (const int first : {100, 400, 700, 100}) {
    EXPECT_LT(send_round(first, 100), 30);
    for (int round = 0; round < 3; ++round) send_round(first, 100);
    for (int round = 0; round < 5; ++round) EXPECT_EQ(send_round(first, 100), 100) << first;
  }
}

TEST_F(Loans, StayWhereTheyAreWhileTooManyPeersTakeTurns) {
  send_round(100, 300);
  for (int round = 0; round < 8; ++round) EXPECT_EQ(send_round(100, 300), most_large_loans);
}

TEST_F(Loans, ThatAreTiedUpInUnexpectedMessagesAreNotLentTwice) {
  for (const int first : {100, 400, 700}) {
    for (int round = 0; round < 7; ++round) send_round(first, 250, false);
  }
  std::int64_t held = 0;
  root.for_each_message(
      [&](const Message& message) { held += message.has_payload() ? std::int64_t(message.bytes) : 0; });
  EXPECT_GT(held, CreditBudget::total / 5);
  EXPECT_LE(held, CreditBudget::total);
}

TEST_F(Loans, OfPeersThatDoNotAnswerHoldUpNoOther) {
  send_round(100, most_large_loans);
  for (int rank = 100; rank < 140; ++rank) simulation.stall(rank / 24, 0, 1.0);
  int eager = 0;
  for (int round = 0; round < 12; ++round) {
    simulation.at(simulation.now() + 0.01 * round, [&] {
      eager = 0;
      for (int rank = 700; rank < 750; ++rank) {
        eager += simulation.engine(rank).send(0, {5, rank, 0}, buffer_of(data)) == nullptr;
        root.release(root.receive(rank, {5, rank, 0}, buffer_of(memory)));
        simulation.wake(rank);
      }
    });
  }
  simulation.settle();
  EXPECT_EQ(eager, 50);
}

TEST(Credit, OfAnyJobLetsAFirstSmallMessageGoEagerly) {
  for (const int ranks : {2, 225, 100'000, 4'194'304})
    EXPECT_GE(CreditBudget(ranks).share, FlowControl::cost_of(64));
}

// Ranks that send to each other before they receive would deadlock on less.
TEST(Credit, StartsAsLargeAsInTheFirstRelease) {
  EXPECT_GE(CreditBudget(224).share, (56 << 20) / 224);
  for (const int ranks : {225, 1000, 100'000}) EXPECT_GE(CreditBudget(ranks).share, (42 << 20) / ranks);
}

TEST(Credit, IsConservedThroughRecallsAndFailovers) {
  constexpr int ranks = 320;
  constexpr double seconds = 0.05;
  for (std::uint64_t seed = 1; seed <= (is_sanitized ? 1 : 3) && !HasFailure(); ++seed) {
    SCOPED_TRACE(testing::Message() << "seed " << seed);
    sim::Scenario scenario = sim::Scenario::blocked(ranks, 40);
    scenario.network = {link_of(40), link_of(20)};
    scenario.seed = seed;
    scenario.shuffle = true;
    sim::Simulation simulation(scenario);
    std::mt19937_64 random(seed);
    Traffic traffic(simulation);
    const auto look = [&](int& recalls) {
      simulation.engine(0).check_invariants();
      for (const Peer* peer : simulation.engine(0).peers().known()) recalls += peer->loan.recalled != 0;
    };
    int recalls = 0;
    constexpr int bursts = 900;
    for (int burst = 0; burst < bursts; ++burst) {
      const double time = seconds * (burst + 1) / bursts;
      const int from = int(random() % ranks);
      for (int i = 0; i < 2; ++i) {
        const SendMode mode = random() % 2 == 0 ? SendMode::synchronous : SendMode::standard;
        traffic.add(from, 0, {.size = 6000 + random() % 20'000, .mode = mode}, time, time * 1.1);
      }
      if (burst % 4 == 0) simulation.at(time + 30e-6, [&] { look(recalls); });
    }
    for (int cut = 1; cut < 20; ++cut) {
      const int host = int(random() % 8), link = int(random() % 2);
      simulation.at(seconds * cut / 20, [=, &simulation] { simulation.cut(host, link, 1e-3); });
      simulation.at(seconds * (cut + 0.7) / 20, [=, &simulation] { simulation.restore(host, link); });
    }
    traffic.finish();
    EXPECT_GT(recalls, 0);
    EXPECT_FALSE(simulation.warnings().empty());
  }
}

}  // namespace
}  // namespace plait::test
