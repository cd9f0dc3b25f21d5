#include "tests/engine/traffic.hpp"
#include "tests/sim/sim_rank.hpp"

namespace plait::test {
namespace {

enum class Path { self, memory, direct_copy, network };

class Messages : public testing::TestWithParam<Path> {
 protected:
  static sim::Scenario scenario() {
    sim::Scenario described = sim::Scenario::blocked(2, GetParam() == Path::network ? 1 : 2);
    described.direct_copy = GetParam() == Path::direct_copy;
    return described;
  }

  sim::Simulation simulation{scenario()};
  const int to = GetParam() == Path::self ? 0 : 1;
  Engine& sender = simulation.engine(0);
  Engine& receiver = simulation.engine(to);
  const Envelope envelope{5, 0, 9};
};

TEST_P(Messages, ArriveWholeAtEverySizeAroundTheLimits) {
  Traffic traffic(simulation);
  for (const std::size_t limit :
       {1, 16, 40, 64, 1000, 32 << 10, (64 << 10) + 104, (64 << 10) + 112, 1 << 20}) {
    for (const std::size_t size : {limit - 1, limit, limit + 1}) traffic.add(0, to, {size});
  }
  traffic.finish();
}

TEST_P(Messages, ArriveWholeWhenATrialOfTheRingWouldLeaveAFewBytes) {
  Traffic traffic(simulation);
  for (int message = 0; message < 40; ++message) traffic.add(0, to, {(256 << 10) + 8});
  traffic.finish();
}

TEST_P(Messages, AreTruncatedWithoutOverrunningTheBuffer) {
  for (const std::size_t size : {100, 500'000}) {
    for (const std::size_t room : {std::size_t{0}, size / 2}) {
      const Bytes data = pattern(size, 1);
      Bytes memory(size);
      const Request* send = sender.send(to, envelope, buffer_of(data), SendMode::synchronous);
      const Request& receive = receiver.receive(0, envelope, Buffer::dense(memory.data(), room));
      simulation.settle();
      ASSERT_TRUE(receive.done() && send->done());
      EXPECT_EQ(receive.status.error, ErrorClass::truncate);
      EXPECT_EQ(receive.status.bytes, size);
      Bytes expected(data.begin(), data.begin() + std::ptrdiff_t(room));
      expected.resize(size);
      EXPECT_TRUE(same(memory, expected));
    }
  }
}

TEST_P(Messages, SynchronousSendWaitsForItsReceive) {
  const Request* send = sender.send(to, envelope, {}, SendMode::synchronous);
  simulation.settle();
  EXPECT_FALSE(send->done());
  const Request& receive = receiver.receive(any_source, {5, any_source, any_tag}, {});
  simulation.settle();
  EXPECT_TRUE(send->done());
  EXPECT_EQ(receive.status.tag, 9);
}

TEST_P(Messages, UnmatchedSendAndReceiveCanBeCancelled) {
  Request& receive = receiver.receive(0, {5, 0, 1}, {});
  Request* send = sender.send(to, envelope, {}, SendMode::synchronous);
  simulation.settle();
  receiver.cancel(receive);
  sender.cancel(*send);
  simulation.settle();
  EXPECT_TRUE(receive.done() && receive.status.cancelled);
  EXPECT_TRUE(send->done() && send->status.cancelled);
  EXPECT_EQ(receiver.probe(envelope), nullptr);
}

TEST_P(Messages, ClaimedMessageEscapesCancelAndOtherReceives) {
  const Bytes data = pattern(200'000, 2);
  Bytes memory(data.size());
  Request* send = sender.send(to, envelope, buffer_of(data), SendMode::synchronous);
  simulation.settle();
  Message* message = receiver.probe(envelope);
  ASSERT_NE(message, nullptr);
  receiver.claim(*message);
  sender.cancel(*send);
  const Request& other = receiver.receive(0, envelope, {});
  receiver.receive_claimed(*message, buffer_of(memory));
  simulation.settle();
  EXPECT_FALSE(other.done());
  EXPECT_TRUE(send->done() && !send->status.cancelled);
  EXPECT_TRUE(same(memory, data));
}

TEST_P(Messages, FloodIsHeldBackAndThenDeliveredInOrder) {
  constexpr std::size_t size = 60'000;
  constexpr int count = 400;
  const Bytes data = pattern(size, 3);
  for (int tag = 0; tag < count; ++tag) sender.send(to, {5, 0, tag}, buffer_of(data));
  simulation.settle();
  std::size_t stored = 0;
  for (const Message* each = receiver.matcher().oldest_unexpected(); each != nullptr; each = each->newer) {
    if (each->has_payload()) stored += each->bytes;
  }
  EXPECT_LE(stored, 16U << 20);
  EXPECT_EQ(receiver.matcher().deepest_unexpected(), count);

  for (int tag = 0; tag < count; ++tag) {
    Bytes memory(size);
    const Request& receive = receiver.receive(0, {5, 0, any_tag}, buffer_of(memory));
    ASSERT_TRUE(simulation.run_until([&] { return receive.done(); }));
    ASSERT_EQ(receive.status.tag, tag);
    ASSERT_TRUE(same(memory, data));
  }
  simulation.settle();
  EXPECT_EQ(sender.send(to, envelope, buffer_of(data)), nullptr) << "credit came back";
}

INSTANTIATE_TEST_SUITE_P(EachPath, Messages,
                         testing::Values(Path::self, Path::memory, Path::direct_copy, Path::network));

TEST(DirectCopies, GoPastTheTunerOnlyIfBothEndsHaveHugePages) {
  const Bytes data = pattern(1 << 20, 1);
  for (int choices = 0; choices < 8; ++choices) {
    const bool at_sender = choices & 1, at_receiver = choices & 2, is_unexpected = choices & 4;
    sim::Scenario scenario = sim::Scenario::blocked(2, 2);
    scenario.direct_copy = true;
    sim::Simulation simulation(scenario);
    Engine& sender = simulation.engine(0);
    Engine& receiver = simulation.engine(1);
    static_cast<sim::SimRank&>(sender.job()).has_huge_pages = at_sender;
    static_cast<sim::SimRank&>(receiver.job()).has_huge_pages = at_receiver;

    Bytes memory(data.size());
    sender.send(1, {5, 0, 9}, buffer_of(data));
    if (is_unexpected) simulation.settle();
    receiver.receive(0, {5, 0, 9}, buffer_of(memory));
    simulation.settle();
    EXPECT_TRUE(same(memory, data));

    // Only a challenger that was never timed can beat this.
    Tuner& tuner = receiver.peers().find(0)->copier().direct_copy();
    tuner.record(false, data.size(), Duration(1));
    EXPECT_EQ(tuner.challenger_leads(), at_sender && at_receiver) << choices;
  }
}

TEST(MixedTraffic, SurvivesShuffledSchedules) {
  for (std::uint64_t seed = 1; seed <= (is_sanitized ? 30 : 150) && !HasFailure(); ++seed) {
    SCOPED_TRACE(testing::Message() << "seed " << seed);
    sim::Scenario scenario = sim::Scenario::blocked(4, 2);
    scenario.seed = seed;
    scenario.shuffle = true;
    scenario.direct_copy = seed % 2 == 0;
    scenario.crowded = seed % 3 == 0;
    if (seed % 5 == 0) scenario.settings.progress_threads = 0;
    sim::Simulation simulation(scenario);
    Traffic traffic(simulation);
    std::mt19937_64 random(seed);
    add_mixed_traffic(traffic, 4, 40, 1e-3, random);
    traffic.finish();
  }
}

TEST(Peers, CostNothingUntilUsed) {
  sim::Simulation simulation(sim::Scenario::blocked(1000, 24));
  Traffic traffic(simulation);
  traffic.add(0, 999, {8});
  traffic.finish();
  for (int rank = 1; rank < 999; ++rank) ASSERT_EQ(simulation.engine(0).peers().find(rank), nullptr);
}

}  // namespace
}  // namespace plait::test
