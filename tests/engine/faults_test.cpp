// The failure path: what fails, what is left alone, and what works afterwards.
#include <gmock/gmock.h>

#include "tests/engine/traffic.hpp"

namespace plait::test {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;

// One send or receive, whose buffer is freed the moment that it ends. Under AddressSanitizer that shows any
// later touch.
class Attempt final : Waiter {
 public:
  Attempt(sim::Simulation& simulation, int rank, int peer, bool is_send, int tag, const Traffic::Shape& shape)
      : engine_(simulation.engine(rank)), expected_(pattern(shape.size, tag)), is_send_(is_send) {
    const bool is_strided = is_send ? shape.strided_send : shape.strided_receive;
    memory_.resize(is_strided ? 2 * shape.size : shape.size);
    layout_ = Layout::strided(Count(shape.size) / 4, 4, 8, *Layout::of(Element::byte));
    buffer_ = is_strided ? layout_->buffer(memory_.data(), 1) : buffer_of(memory_);
    if (is_send) unpack(expected_, buffer_, 0);
    try {
      const sim::RunningAs running(rank);
      request_ = is_send ? engine_.send(peer, {1, rank, tag}, buffer_, shape.mode)
                         : &engine_.receive(peer, {1, peer, tag}, buffer_);
    } catch (const std::bad_alloc&) {
      has_ended = has_failed = true;
      memory_ = Bytes();
      return;
    }
    if (request_ == nullptr || request_->done()) {
      resume();
    } else {
      request_->notify(*this);
    }
  }

  bool has_ended = false;
  bool has_failed = false;

 private:
  void resume() override {
    const sim::RunningAs test(sim::RunningAs::nobody);
    has_ended = true;
    has_failed = request_ != nullptr && request_->status.error != ErrorClass::success;
    if (has_failed) {
      EXPECT_FALSE(Engine::failure_of(*request_).empty());
    } else if (!is_send_) {
      Bytes got(expected_.size());
      pack(buffer_, 0, got);
      EXPECT_TRUE(same(got, expected_)) << "wrong data in a message of " << got.size() << " bytes";
    }
    if (request_ != nullptr) engine_.release(*request_);
    memory_ = Bytes();
  }

  Engine& engine_;
  Bytes expected_;
  Bytes memory_;
  LayoutPtr layout_;
  Buffer buffer_;
  Request* request_ = nullptr;
  bool is_send_;
};

// Messages of every protocol, both ways between rank 0 and each rank. An end that fails is tried once more,
// as a program would.
class Exchange {
 public:
  explicit Exchange(sim::Simulation& simulation) : simulation_(simulation) {}

  void run() {
    const Traffic::Shape shapes[] = {{8},
                                     {3000},
                                     {.size = 8, .mode = SendMode::synchronous},
                                     {300'000},
                                     {.size = 300'000, .strided_send = true, .strided_receive = true}};
    for (int peer = 0; peer < simulation_.size(); ++peer) {
      for (const Traffic::Shape& shape : shapes) {
        add_message(0, peer, shape);
        add_message(peer, 0, shape);
      }
    }
    // Half of the receives come after their messages.
    for (const bool is_late : {false, true}) {
      for (End& end : ends_) {
        if (is_late == (!end.is_send && end.tag % 4 < 2)) begin(end);
      }
      simulation_.settle();
    }
    for (End& end : ends_) {
      if (end.attempt->has_failed) begin(end);
    }
    simulation_.settle();
  }

  // Every end has ended, and only those have failed whose peer is lost.
  void check() const {
    for (const End& end : ends_) {
      const Peer* peer = simulation_.engine(end.rank).peers().find(end.peer);
      EXPECT_TRUE(end.attempt->has_ended) << "rank " << end.rank << " hangs on tag " << end.tag;
      EXPECT_TRUE(!end.attempt->has_failed || (peer != nullptr && peer->is_lost())) << "tag " << end.tag;
    }
  }

 private:
  struct End {
    int rank;
    int peer;
    bool is_send;
    int tag;
    Traffic::Shape shape;
    std::unique_ptr<Attempt> attempt;
  };

  void add_message(int from, int to, const Traffic::Shape& shape) {
    const int tag = int(ends_.size() / 2);
    ends_.push_back({from, to, true, tag, shape});
    ends_.push_back({to, from, false, tag, shape});
  }
  void begin(End& end) {
    end.attempt = std::make_unique<Attempt>(simulation_, end.rank, end.peer, end.is_send, end.tag, end.shape);
  }

  sim::Simulation& simulation_;
  std::vector<End> ends_;
};

int peers_lost_by(sim::Simulation& simulation, int rank) {
  return int(std::ranges::count_if(simulation.engine(rank).peers().known(), &Peer::is_lost));
}

// Two ranks on each of two hosts, with two rails, one of which is cut on the way.
TEST(AllocationSweep, EndsEveryRequestAndCostsOnePeerAtMost) {
  for (const int victim : {0, 1, 2}) {
    long successes = 0;
    for (bool has_struck = true; has_struck && !HasFailure(); ++successes) {
      SCOPED_TRACE(testing::Message() << "rank " << victim << ", after " << successes << " allocations");
      sim::Scenario scenario = sim::Scenario::blocked(4, 2);
      scenario.network = {link_of(10), link_of(10)};
      scenario.direct_copy = true;
      sim::Simulation simulation(scenario);
      simulation.at(2e-4, [&] { simulation.cut(0, 0, 1e-4); });
      simulation.at(1e-3, [&] { simulation.restore(0, 0); });
      const sim::AllocationFault fault(victim, successes);
      Exchange exchange(simulation);
      exchange.run();
      exchange.check();
      has_struck = fault.has_struck();
      EXPECT_LE(peers_lost_by(simulation, victim), int(has_struck));
      for (int rank = 0; rank < simulation.size(); ++rank)
        EXPECT_FALSE(simulation.engine(rank).has_background_work()) << "rank " << rank;
    }
    EXPECT_GT(successes, 10);
  }
}

TEST(Shortage, ThatPassesSoonFailsNothing) {
  sim::Simulation simulation(two_hosts({link_of(10)}));
  simulation.starve(1, true);
  simulation.at(0.3, [&] { simulation.starve(1, false); });
  Traffic traffic(simulation);
  traffic.add(0, 1, {1 << 20});
  traffic.add(1, 0, {8});
  traffic.finish();
  EXPECT_THAT(simulation.warnings(), ElementsAre());
}

TEST(Shortage, ThatComesTwiceForAMomentFailsNothing) {
  sim::Simulation simulation(two_hosts({link_of(10)}));
  const Request& from_anyone = simulation.engine(1).receive(any_source, {1, any_source, 5}, {});
  for (const double start : {0.0, 1.0}) {
    simulation.at(start, [&] {
      simulation.starve(1, true);
      simulation.engine(0).send(1, {1, 0, 0}, {});
    });
    simulation.at(start + 0.02, [&] { simulation.starve(1, false); });
  }
  simulation.settle();
  EXPECT_FALSE(from_anyone.done());
}

TEST(Shortage, ThatLastsFailsFirstContactsAndLeavesTheirMessagesForLater) {
  sim::Simulation simulation(sim::Scenario::blocked(3, 1));
  Engine& starved = simulation.engine(1);
  Traffic greeting(simulation);
  greeting.add(2, 1, {8});
  greeting.finish();

  simulation.starve(1, true);
  const Bytes data = pattern(100, 1);
  Bytes memory(data.size());
  simulation.engine(0).send(1, {1, 0, 0}, buffer_of(data));
  const Request& first_contact = starved.receive(0, {1, 0, 0}, buffer_of(memory));
  const Request& from_anyone = starved.receive(any_source, {1, any_source, 5}, {});
  const Request& from_known_peer = starved.receive(2, {1, 2, 0}, {});
  const Request* send = starved.send(0, {1, 1, 0}, {}, SendMode::synchronous);
  ASSERT_TRUE(simulation.run_until([&] { return first_contact.done(); }));
  EXPECT_THAT(std::string(Engine::failure_of(first_contact)), HasSubstr("no descriptor is left"));
  EXPECT_TRUE(from_anyone.done() && send->done());
  EXPECT_FALSE(from_known_peer.done());

  simulation.starve(1, false);
  simulation.settle();
  EXPECT_EQ(memory, Bytes(data.size())) << "a late write";
  EXPECT_EQ(simulation.engine(0).probe({1, 1, 0}), nullptr) << "a send that failed has arrived";
  EXPECT_EQ(starved.receive(0, {1, 0, 0}, buffer_of(memory)).status.error, ErrorClass::success);
  EXPECT_EQ(memory, data);
  EXPECT_THAT(simulation.warnings(), ElementsAre(HasSubstr("no descriptor is left")));
}

TEST(Shortage, ThatHoldsUpAMatchedMessageForGoodEndsInAnError) {
  sim::Simulation simulation(two_hosts({link_of(1)}));
  Bytes memory(8 << 20);
  simulation.engine(0).send(1, {1, 0, 0}, buffer_of(memory));
  const Request& receive = simulation.engine(1).receive(0, {1, 0, 0}, buffer_of(memory));
  simulation.at(0.01, [&] { simulation.starve(1, true); });
  ASSERT_TRUE(simulation.run_until([&] { return receive.done(); }));
  EXPECT_THAT(std::string(Engine::failure_of(receive)), HasSubstr("no descriptor is left"));
  EXPECT_GT(simulation.now(), 60);
}

TEST(BrokenTransport, GivesWayToTheNext) {
  sim::Simulation simulation(two_hosts({link_of(10, 0), link_of(10, 1)}));
  simulation.at(0.001, [&] { simulation.break_transport(1, 1); });
  Traffic traffic(simulation);
  for (int i = 0; i < 4; ++i) traffic.add(0, 1, {1 << 20});
  traffic.finish();
  EXPECT_THAT(simulation.warnings(),
              Contains(AllOf(HasSubstr("net0 transport has failed"), HasSubstr("corrupt"))));
}

TEST(BrokenTransport, ThatWasTheOnlyWayCutsTheRankOff) {
  sim::Simulation simulation(two_hosts({link_of(10)}));
  simulation.break_transport(1, 1);
  simulation.engine(0).send(1, {1, 0, 0}, {});
  simulation.settle();
  EXPECT_THAT(simulation.warnings(),
              Contains(HasSubstr("no other leads to every rank: its queue is corrupt")));
}

TEST(LostPeer, LearnsOfItWhenTheNetworkReturns) {
  sim::Simulation simulation(two_hosts({link_of(1)}));
  Traffic greeting(simulation);
  greeting.add(0, 1, {8});
  greeting.finish();
  const Request& receive = simulation.engine(1).receive(0, {1, 0, 0}, {});
  simulation.engine(0).peers().find(1)->give_up(Fault::out_of_memory());
  ASSERT_TRUE(simulation.run_until([&] { return receive.done(); }));
  EXPECT_THAT(std::string(Engine::failure_of(receive)), HasSubstr("given this rank up"));
}

TEST(HoldDown, KeepsTrafficOffARailWithAWrongMtu) {
  sim::LinkModel nearer = link_of(10);
  nearer.latency = 1e-6;
  sim::Simulation simulation(two_hosts({nearer, link_of(10)}));
  simulation.limit_packets(0, 0, 1500);
  const Bytes data = pattern(200'000, 1);
  Bytes memory(data.size());
  int stalls = 0;
  for (int second = 0; second < 600; ++second) {
    const double start = std::max<double>(second, simulation.now());
    const Request* receive = nullptr;
    simulation.at(start, [&] {
      const Buffer sent = Buffer::dense(data.data(), second % 2 == 0 ? 4000 : data.size());
      receive = &simulation.engine(1).receive(0, {1, 0, 0}, buffer_of(memory));
      if (Request* send = simulation.engine(0).send(1, {1, 0, 0}, sent)) simulation.engine(0).release(*send);
      simulation.wake(0);
    });
    ASSERT_TRUE(simulation.run_until([&] { return receive != nullptr && receive->done(); }));
    ASSERT_EQ(receive->status.error, ErrorClass::success);
    stalls += simulation.now() - start > 0.1;
  }
  EXPECT_EQ(stalls, 1) << "only the first failure holds a message up";
  // The hold-downs are 2, 4, ... 256 s.
  EXPECT_THAT(simulation.engine(0).peers().find(1)->rails().front().failures,
              AllOf(testing::Ge(8), testing::Le(11)));
  EXPECT_THAT(simulation.warnings(),
              ElementsAre(HasSubstr("lost the"), AllOf(HasSubstr("link0"), HasSubstr("MTU"))));
}

TEST(HoldDown, DoublesWithEachFailureAndIsForgivenInTime) {
  using namespace std::chrono_literals;
  PathHealth path;
  const Instant start(1h);
  path.note_failure(start, start + 1s);
  EXPECT_EQ(path.held_down_until(), start + 1s);
  path.note_failure(start, start + 2s);
  EXPECT_EQ(path.failures_in_a_row(), 1) << "another rank's rail met the same cut";
  path.note_failure(start + 3s, start + 4s);
  EXPECT_EQ(path.held_down_until(), start + 6s);
  path.note_failure(start + 5s, start + 10s);
  EXPECT_EQ(path.held_down_until(), start + 14s);
  path.note_failure(start + 11s, start + 200s);
  EXPECT_EQ(path.failures_in_a_row(), 1);
}

TEST(Draining, DeliversMessagesWhoseRequestsBothEndsHaveReleased) {
  for (const int per_host : {1, 2}) {
    sim::Simulation simulation(sim::Scenario::blocked(2, per_host));
    Engine& sender = simulation.engine(0);
    Engine& receiver = simulation.engine(1);
    const std::array data{pattern(8, 1), pattern(1 << 20, 2)};
    std::array memory{Bytes(8), Bytes(1 << 20)};
    for (const int tag : {0, 1}) receiver.release(receiver.receive(0, {1, 0, tag}, buffer_of(memory[tag])));
    receiver.release(receiver.receive(0, {1, 0, 2}, {}));
    receiver.drain().begin();
    simulation.settle();
    EXPECT_FALSE(receiver.drain().is_drained());

    for (const int tag : {3, 1, 0}) {
      if (Request* send = sender.send(1, {1, 0, tag}, buffer_of(data[tag % 2]))) sender.release(*send);
    }
    sender.drain().begin();
    ASSERT_TRUE(simulation.run_until([&] { return receiver.drain().is_drained(); }));
    EXPECT_TRUE(memory == data);
    EXPECT_TRUE(simulation.run_until([&] { return sender.drain().is_drained(); }));
    EXPECT_NE(receiver.probe({1, 0, 3}), nullptr) << "what nobody receives is left for the report";
  }
}

}  // namespace
}  // namespace plait::test
