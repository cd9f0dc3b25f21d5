#include "base/burst_policy.hpp"

#include <gtest/gtest.h>

namespace plait {
namespace {

using namespace std::chrono_literals;

// A rail, with a clock that only the test moves.
class Bursts : public testing::Test {
 protected:
  bool is_held(std::size_t size = 40) {
    const bool is_first = unsent == 0;
    unsent += size;
    if (policy.holds(is_first, unsent, polls, [&] { return now; })) return true;
    unsent = 0;
    policy.sent(polls, now);
    return false;
  }
  void flush() {
    unsent = 0;
    policy.flushed([&] { return now; });
  }
  void send_long_burst() {
    for (std::size_t i = 0; i <= BurstPolicy::frames_of_long_burst; ++i) is_held();
    flush();
  }

  BurstPolicy policy;
  Instant now;
  std::uint64_t polls = 0;
  std::size_t unsent = 0;
};

TEST_F(Bursts, HoldAllButTheirFirstFrame) {
  EXPECT_FALSE(is_held());
  now += BurstPolicy::pause_that_ends_burst;
  EXPECT_TRUE(is_held());
  now += 1s;
  EXPECT_TRUE(is_held()) << "behind a held frame";
}

TEST_F(Bursts, BeginAnewAfterAPollAFlushOrAPause) {
  EXPECT_FALSE(is_held());
  ++polls;
  EXPECT_FALSE(is_held());
  flush();
  EXPECT_FALSE(is_held());
  now += BurstPolicy::pause_that_ends_burst + 1ns;
  EXPECT_FALSE(is_held());
}

TEST_F(Bursts, LeaveOnceTheyAreLarge) {
  EXPECT_FALSE(is_held());
  EXPECT_TRUE(is_held(BurstPolicy::most_held_bytes - 2));
  EXPECT_TRUE(is_held(1));
  EXPECT_FALSE(is_held(1));
}

TEST_F(Bursts, HoldTheirFirstFrameTooWhileTheProgramStreams) {
  send_long_burst();
  now += BurstPolicy::pause_that_ends_stream;
  EXPECT_TRUE(is_held());
  flush();
  EXPECT_FALSE(is_held()) << "that burst was short";
  send_long_burst();
  now += BurstPolicy::pause_that_ends_stream + 1ns;
  EXPECT_FALSE(is_held());
}

TEST_F(Bursts, ReadNoClockBeforeAReplyLeaves) {
  is_held();
  EXPECT_FALSE(policy.holds(true, 40, polls + 1, [&] {
    ADD_FAILURE();
    return now;
  }));
}

}  // namespace
}  // namespace plait
