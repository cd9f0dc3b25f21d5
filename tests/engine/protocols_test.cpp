// Each protocol on an engine that has no other.
#include <gmock/gmock.h>

#include "tests/engine/protocol_rig.hpp"

namespace plait::test {
namespace {

using testing::HasSubstr;

constexpr Envelope from_peer{7, 1, 3};
constexpr Envelope to_peer{7, 0, 3};

// A whole protocol, as a newcomer would add it.
struct PingFrame {
  std::uint64_t type = 40;
  std::uint64_t number = 0;
};

class PingProtocol final : public Protocol {
 public:
  explicit PingProtocol(EngineCore& engine) : Protocol(engine) { handle<&PingProtocol::ping_arrived>(); }

  std::vector<int> lost_peers;

 private:
  void ping_arrived(Peer& peer, const PingFrame& ping, Frame payload) {
    if (ping.number == 13) fail("that number is unlucky");
    peer.send_control(PingFrame{.number = ping.number + 1}, payload);
  }
  void peer_lost(Peer& peer) noexcept override { lost_peers.push_back(peer.id()); }
};

using NewProtocol = ProtocolRig;

TEST_F(NewProtocol, GetsItsFramesAndNeedsNoOtherChange) {
  const PingProtocol protocol(engine);
  const Bytes payload = pattern(20, 1);
  give(PingFrame{.number = 1}, payload);
  Bytes echo;
  EXPECT_EQ(take<PingFrame>(&echo).number, 2);
  EXPECT_EQ(echo, payload);
}

TEST_F(NewProtocol, CannotTakeATypeThatIsTaken) {
  const PingProtocol first(engine);
  EXPECT_THROW(PingProtocol{engine}, Error);
  give(PingFrame{});
  EXPECT_EQ(take<PingFrame>().number, 1);
}

TEST_F(NewProtocol, FailsOnlyThePeersRequestsWhenItThrows) {
  PingProtocol protocol(engine);
  const Request& of_peer = engine.receive(1, from_peer, {});
  const Request& of_self = engine.receive(0, to_peer, {});
  give(PingFrame{.number = 13});
  ASSERT_TRUE(of_peer.done());
  EXPECT_EQ(of_peer.status.error, ErrorClass::intern);
  EXPECT_THAT(std::string(Engine::failure_of(of_peer)), HasSubstr("rank 1 on host0: that number is unlucky"));
  EXPECT_FALSE(of_self.done());
  EXPECT_EQ(protocol.lost_peers, std::vector{1});
}

TEST_F(NewProtocol, TakesItsTypesAlongWhenItGoes) {
  { const PingProtocol protocol(engine); }
  give(PingFrame{});
  EXPECT_THAT(std::string(peer().loss().message()), HasSubstr("unknown type 40"));
}

using EagerAlone = ProtocolRig;

TEST_F(EagerAlone, SpendsCreditAndGivesItBack) {
  const FlowControl flow_control(engine);
  const Bytes data = pattern(4000, 1);
  const std::int64_t share = peer().credit;
  ASSERT_TRUE(EagerProtocol::send(peer(), to_peer, buffer_of(data)));
  Bytes sent;
  EXPECT_EQ(take<EagerFrame>(&sent).envelope(0), to_peer);
  EXPECT_EQ(sent, data);
  EXPECT_EQ(peer().credit, share - FlowControl::cost_of(data.size()));
  give(CreditFrame{.amount = std::uint64_t(share - peer().credit)});
  EXPECT_EQ(peer().credit, share);

  std::int64_t spent = 0;
  for (Bytes memory(data.size()); is_silent(); spent += FlowControl::cost_of(data.size())) {
    give(EagerFrame::of(from_peer), data);
    engine.release(engine.receive(1, from_peer, buffer_of(memory)));
    ASSERT_TRUE(same(memory, data));
  }
  EXPECT_EQ(take<CreditFrame>().amount, spent);
  EXPECT_LT(spent, share / 2);
}

class RendezvousAlone : public ProtocolRig {
 protected:
  Request& announce(const Bytes& bytes) {
    Request& send = engine.make_request(RequestStage::queued, 1, to_peer, buffer_of(bytes));
    send.is_send = true;
    rendezvous.announce(peer(), send);
    return send;
  }

  RendezvousProtocol rendezvous{engine};
  const Bytes data = pattern(3000, 2);
};

TEST_F(RendezvousAlone, SendsOnlyTheRangeThatIsAskedFor) {
  const Request& send = announce(data);
  const auto request = take<RequestToSend>();
  EXPECT_EQ(request.bytes, data.size());
  EXPECT_TRUE(is_silent());

  give(ClearToSend{.send = request.data.name, .receive = 99, .begin = 1000, .end = 3000});
  Bytes sent;
  EXPECT_EQ(take<DataFrame>(&sent).bulk, 99);
  EXPECT_EQ(sent, Bytes(data.begin() + 1000, data.end()));
  EXPECT_FALSE(send.done());
  give(ReleasedFrame{.send = request.data.name, .bytes = 1000});
  EXPECT_TRUE(send.done());
}

TEST_F(RendezvousAlone, AsksForWhatFitsAndReleasesTheRest) {
  give(RequestToSend{RequestToSend::of(from_peer), 5000, {.name = 42}});
  EXPECT_TRUE(is_silent());
  Bytes memory(data.size());
  const Request& receive = engine.receive(1, from_peer, buffer_of(memory));
  EXPECT_EQ(take<ReleasedFrame>().bytes, 2000);
  const auto answer = take<ClearToSend>();
  EXPECT_EQ(answer.send, 42);
  EXPECT_EQ(answer.end, 3000);
  give(DataFrame{.bulk = answer.receive}, data);
  EXPECT_TRUE(receive.done());
  EXPECT_EQ(receive.status.error, ErrorClass::truncate);
  EXPECT_EQ(memory, data);
}

TEST_F(RendezvousAlone, GivesUpAPeerThatAsksForTooMuch) {
  const Request& send = announce(data);
  give(ClearToSend{.send = take<RequestToSend>().data.name, .end = 3001});
  EXPECT_EQ(send.status.error, ErrorClass::intern);
  EXPECT_TRUE(is_silent());
}

using CancellationAlone = ProtocolRig;

TEST_F(CancellationAlone, TakesBackOnlyAMessageThatStillWaits) {
  struct Unwanted final : MessageSource {
    void deliver(EngineCore&, Message&, Request&) const noexcept override { ADD_FAILURE(); }
    void discard(EngineCore&, Message&) const noexcept override { ADD_FAILURE(); }
  } source;
  const CancellationProtocol cancellation(engine);
  for (std::uint64_t name = 1; name <= 5; ++name) {
    Message& message = engine.make_message(source, peer(), 8);
    message.remote.name = name;
    engine.keep(message, from_peer);
  }
  for (const std::uint64_t name : {3, 5, 1, 4, 2}) {
    give(CancelFrame{.send = name});
    EXPECT_EQ(take<CancelledFrame>().send, name);
    give(CancelFrame{.send = name});
    EXPECT_TRUE(is_silent());
  }
  EXPECT_EQ(engine.probe(from_peer), nullptr);
}

using RevocationAlone = ProtocolRig;

TEST_F(RevocationAlone, EndsOneTagForGood) {
  const RevocationProtocol revocation(engine);
  const Request& earlier = engine.receive(0, to_peer, {});
  const Request& other_tag = engine.receive(1, {7, 1, 4}, {});
  give(EagerFrame::of(from_peer));
  give(RevokeFrame{.context = 7, .tag = 3}, std::as_bytes(std::span(std::string_view("no luck"))));
  EXPECT_THAT(std::string(Engine::failure_of(earlier)), HasSubstr("rank 1 on host0: no luck"));
  EXPECT_EQ(engine.probe(from_peer), nullptr);
  give(EagerFrame::of(from_peer));
  EXPECT_EQ(engine.probe(from_peer), nullptr);
  EXPECT_EQ(engine.receive(1, from_peer, {}).status.error, ErrorClass::other);
  EXPECT_FALSE(other_tag.done());
}

TEST_F(RevocationAlone, TellsThePeersWithAsMuchOfTheCauseAsFits) {
  RevocationProtocol revocation(engine);
  revocation.revoke(7, 3, std::array{0, 1}, Fault(ErrorClass::other, [] { return std::string(5000, 'x'); }));
  Bytes cause;
  EXPECT_EQ(take<RevokeFrame>(&cause).tag, 3);
  EXPECT_EQ(cause.size(), least_max_frame - sizeof(RevokeFrame));
  EXPECT_NE(revocation.find(7, 3), nullptr);
}

using DrainAlone = ProtocolRig;

TEST_F(DrainAlone, SendsNothingForAProgramThatHasWaited) {
  DrainProtocol drain(engine);
  engine.receive(1, from_peer, {});
  drain.begin();
  EXPECT_TRUE(drain.is_drained());
  EXPECT_TRUE(is_silent());
}

TEST_F(DrainAlone, AsksTheSourceOfAReleasedReceive) {
  DrainProtocol drain(engine);
  engine.release(engine.receive(any_source, {7, any_source, 3}, {}));
  drain.begin();
  take<DrainFrame>();
  EXPECT_FALSE(drain.is_drained());
  give(DrainedFrame{});
  EXPECT_TRUE(drain.is_drained());
}

TEST_F(DrainAlone, AnswersOnlyOnceItHasBegun) {
  DrainProtocol drain(engine);
  give(DrainFrame{});
  EXPECT_TRUE(is_silent());
  drain.begin();
  take<DrainedFrame>();
}

using Invariants = ProtocolRig;

TEST_F(Invariants, NoticeCreditThatAppearsAndBytesThatNoChunkHas) {
  const FlowControl flow_control(engine);
  EXPECT_DEATH((peer().credit *= 2, engine.check_invariants()), "credit");
  EXPECT_DEATH((peer().frame_rail()->chunk_bytes_in_flight = 1, engine.check_invariants()),
               "bytes in flight");
}

class Waiters : public ProtocolRig {
 protected:
  struct Counter final : Waiter {
    explicit Counter(int& of) : count(of) {}
    void resume() override { ++count; }
    int& count;
  };

  int resumed = 0;
};

TEST_F(Waiters, StopWaitingWhenTheyAreDestroyed) {
  Request& later = engine.open_request();
  Request& earlier = engine.open_request();
  Counter survivor(resumed);
  {
    std::array<Counter, 3> doomed{Counter(resumed), Counter(resumed), Counter(resumed)};
    engine.watch(doomed[0]);
    engine.watch(survivor);
    later.notify(doomed[1]);
    earlier.notify(doomed[2]);
    engine.complete(earlier);
  }
  engine.complete(later);
  engine.progress();
  EXPECT_EQ(resumed, 1);
}

TEST_F(Waiters, ThatARequestDoesNotKnowBreakAnInvariant) {
  Counter stray(resumed);
  EXPECT_DEATH((engine.open_request().waiter = &stray, engine.check_invariants()), "waiter is alive");
}

}  // namespace
}  // namespace plait::test
