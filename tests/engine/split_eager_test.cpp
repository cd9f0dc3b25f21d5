#include "engine/protocols/split_eager.hpp"

#include "tests/engine/protocol_rig.hpp"

namespace plait::test {
namespace {

class SplitEagerAlone : public ProtocolRig {
 protected:
  static constexpr std::size_t piece = SplitEagerProtocol::piece_size;
  static constexpr Envelope incoming{7, 1, 3};

  void give_piece(std::size_t index) {
    give(EagerPiece{EagerPiece::of(incoming), data.size(), index * piece},
         Frame(data).subspan(index * piece, piece));
  }

  FlowControl flow_control{engine};
  SplitEagerProtocol protocol{engine};
  const Bytes data = pattern(3 * piece, 1);
  Bytes memory = Bytes(data.size());
};

TEST_F(SplitEagerAlone, SplitsAnAnswerButNotTheRestOfAStream) {
  give(CreditFrame{});
  EXPECT_TRUE(SplitEagerProtocol::is_worthwhile(peer(), buffer_of(data)));
  EXPECT_FALSE(SplitEagerProtocol::is_worthwhile(peer(), buffer_of(data)));

  const std::int64_t credit = peer().credit;
  ASSERT_TRUE(SplitEagerProtocol::send(peer(), {7, 0, 3}, buffer_of(data)));
  EXPECT_EQ(credit - peer().credit, FlowControl::cost_of(data.size()));
  Bytes whole;
  for (Bytes payload; !is_silent(); whole.insert(whole.end(), payload.begin(), payload.end()))
    ASSERT_EQ(take<EagerPiece>(&payload).offset, whole.size());
  EXPECT_TRUE(same(whole, data));
}

TEST_F(SplitEagerAlone, DeliversToAReceiveThatIsPostedAtAnyTime) {
  for (std::size_t pieces_before = 0; pieces_before <= 3; ++pieces_before) {
    memory.assign(data.size(), {});
    for (std::size_t index = 0; index < pieces_before; ++index) give_piece(index);
    EXPECT_EQ(engine.probe(incoming) != nullptr, pieces_before == 3);
    const Request& receive = engine.receive(1, incoming, buffer_of(memory));
    for (std::size_t index = pieces_before; index < 3; ++index) {
      EXPECT_FALSE(receive.done());
      give_piece(index);
    }
    ASSERT_TRUE(receive.done());
    EXPECT_EQ(receive.status.bytes, data.size());
    EXPECT_TRUE(same(memory, data));
  }
}

TEST_F(SplitEagerAlone, TruncatesInsideAPiece) {
  const Request& receive = engine.receive(1, incoming, Buffer::dense(memory.data(), piece + 5));
  for (std::size_t index = 0; index < 3; ++index) give_piece(index);
  EXPECT_EQ(receive.status.error, ErrorClass::truncate);
  Bytes expected(data.begin(), data.begin() + piece + 5);
  expected.resize(data.size());
  EXPECT_TRUE(same(memory, expected));
}

TEST_F(SplitEagerAlone, FailsTheReceiveIfAPieceIsMissing) {
  const Request& receive = engine.receive(1, incoming, buffer_of(memory));
  give_piece(0);
  give_piece(2);
  ASSERT_TRUE(receive.done());
  EXPECT_EQ(receive.status.error, ErrorClass::intern);
}

}  // namespace
}  // namespace plait::test
