#include "base/sequence_window.hpp"

#include <gtest/gtest.h>

#include <cstdint>

namespace plait {
namespace {

TEST(SequenceWindow, CountsWhatIsInFlightAcrossTheWrap) {
  SequenceWindow<std::uint16_t> sender;
  SequenceWindow<std::uint16_t> receiver;
  for (int round = 0; round < 200; ++round) {
    const std::uint16_t first = sender.next();
    sender.mark_sent(1000);
    ASSERT_EQ(receiver.ahead_of_expected(first), 0);
    ASSERT_EQ(receiver.ahead_of_expected(sender.next()), 1000);
    receiver.mark_received(1000);
    ASSERT_EQ(receiver.ahead_of_expected(first), -1000);
    ASSERT_EQ(sender.in_flight(), 1000);
    ASSERT_EQ(sender.acknowledge(receiver.expected()), 1000);
    ASSERT_EQ(sender.in_flight(), 0);
  }
}

TEST(SequenceWindow, IgnoresAStaleAcknowledgment) {
  SequenceWindow<std::uint32_t> window;
  window.mark_sent(5);
  EXPECT_EQ(window.acknowledge(3), 3);
  EXPECT_EQ(window.acknowledge(2), 0);
  EXPECT_EQ(window.oldest(), 3U);
}

TEST(SequenceWindow, SkipsWhatIsAcknowledgedAfterARewind) {
  SequenceWindow<std::uint64_t> window;
  window.mark_sent(5);
  window.rewind_to(window.oldest());
  window.mark_sent();
  EXPECT_EQ(window.acknowledge(4), 4);
  EXPECT_EQ(window.next(), 4U);
}

}  // namespace
}  // namespace plait
