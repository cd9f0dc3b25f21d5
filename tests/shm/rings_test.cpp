// Where frames go between two ranks, and how many a poll takes.
#include <gtest/gtest.h>

#include "tests/transports/test_job.hpp"
#include "transports/shm/shm.hpp"

namespace plait {

class Rings : public testing::Test {
 protected:
  void SetUp() override { ASSERT_TRUE(job.connect(0, 1)); }
  Rail& rail() { return sender.rail_to(1); }

  TestJob job{make_shm_transport, {.one_host = true}};
  TestRank& sender = job[0];
  TestRank& receiver = job[1];
};

TEST_F(Rings, AnAnswerGoesWhereAMediumFrameWasRead) {
  const std::byte* place = nullptr;
  receiver.on_frame = [&](Rail& /*from*/, std::span<const std::byte> frame) { place = frame.data(); };
  ASSERT_TRUE(job.send(0, rail(), patterned_bytes(16'000, 1)));
  ASSERT_TRUE(job.run_until([&] { return place != nullptr; }));
  EXPECT_EQ(receiver.rail_to(0).reserve(4000), place);
  receiver.rail_to(0).commit(4000);
}

TEST_F(Rings, APollEndsAfterALongFrame) {
  for (int i = 0; i < 3; ++i) ASSERT_TRUE(sender.try_send(rail(), patterned_bytes(20'000, i)));
  for (std::size_t polls = 1; polls <= 3; ++polls) {
    EXPECT_TRUE(receiver.poll());
    EXPECT_EQ(receiver.frames.size(), polls);
  }
}

}  // namespace plait
