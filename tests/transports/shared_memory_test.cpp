#include <algorithm>
#include <atomic>

#include "tests/transports/conformance.hpp"

namespace plait {

class SharedRegions : public testing::Test {
 protected:
  void SetUp() override { ASSERT_NE(job[0].transport().shared_memory(), nullptr); }

  SharedMemory& memory(int rank) { return *job[rank].transport().shared_memory(); }

  std::unique_ptr<SharedRegion> attach(int rank, int owner, std::uint64_t key) {
    std::unique_ptr<SharedRegion> region;
    EXPECT_TRUE(job.run_until([&] { return (region = memory(rank).attach(owner, key)) != nullptr; }));
    return region;
  }

  TestJob job = make_job({.ranks = 3});
};

TEST_F(SharedRegions, AreZeroedAlignedAndSeenByAll) {
  EXPECT_EQ(memory(1).attach(0, 5), nullptr);
  auto made = memory(0).create(5, 10'000, std::vector{1, 2});
  ASSERT_GE(made->bytes().size(), 10'000U);
  EXPECT_EQ(reinterpret_cast<std::uintptr_t>(made->bytes().data()) % 4096, 0U);
  EXPECT_EQ(std::count(made->bytes().begin(), made->bytes().end(), std::byte{}), std::ssize(made->bytes()));
  const auto second = attach(1, 0, 5);
  const auto third = attach(2, 0, 5);
  ASSERT_TRUE(second && third);
  second->bytes()[9'999] = std::byte{42};
  EXPECT_EQ(made->bytes()[9'999], std::byte{42});
  made.reset();
  EXPECT_EQ(third->bytes()[9'999], std::byte{42});
}

TEST_F(SharedRegions, AreToldApartByOwnerAndKey) {
  const std::pair<int, std::uint64_t> offers[] = {{0, 1}, {0, 2}, {1, 1}};
  for (const auto& [owner, key] : offers) {
    memory(owner).create(key, 64, std::vector{2})->bytes()[0] = std::byte(owner * 10UL + key);
  }
  for (const auto& [owner, key] : offers) {
    const auto region = attach(2, owner, key);
    ASSERT_TRUE(region);
    EXPECT_EQ(region->bytes()[0], std::byte(owner * 10UL + key));
  }
}

TEST_F(SharedRegions, WakeEndsAPeersSleep) {
  const auto made = memory(0).create(1, 64, std::vector{1});
  const auto attached = attach(1, 0, 1);
  job[1].set_habit(TestRank::Habit::sleeps_deeply);
  ASSERT_TRUE(job.run_until([&] { return job[1].is_asleep() && !job[1].is_woken(); }));
  memory(0).wake(1);
  EXPECT_TRUE(job[1].is_woken());
}

using DirectCopies = ConnectedPair;

TEST_F(DirectCopies, ReadAndWriteThePeersMemory) {
  ASSERT_TRUE(rail().traits().copies_directly);
  Bytes theirs = patterned_bytes(1'000'003, 1);
  const auto address = reinterpret_cast<std::uintptr_t>(theirs.data());
  Bytes mine(theirs.size());
  ASSERT_TRUE(rail().read_peer(mine, address));
  EXPECT_TRUE(mine == theirs);
  mine = patterned_bytes(mine.size(), 2);
  ASSERT_TRUE(rail().write_peer(mine, address));
  EXPECT_TRUE(theirs == patterned_bytes(mine.size(), 2));
}

TEST_F(DirectCopies, RefuseAnAddressThatIsNotMapped) {
  Bytes mine(64);
  EXPECT_FALSE(rail().read_peer(mine, 8));
  EXPECT_FALSE(rail().write_peer(mine, 8));
}

TEST_F(DirectCopies, EndWhenEitherEndClosesTheRail) {
  Bytes theirs = patterned_bytes(4096, 1);
  const auto address = reinterpret_cast<std::uintptr_t>(theirs.data());
  Bytes mine(theirs.size());
  Rail& closed = receiver.rail_to(0);
  receiver.close(closed);
  for (Rail* end : {&rail(), &closed}) {
    EXPECT_FALSE(end->write_peer(mine, address));
    EXPECT_FALSE(end->read_peer(mine, address));
    std::ranges::fill(mine, std::byte{});
  }
  EXPECT_TRUE(theirs == patterned_bytes(4096, 1));
}

TEST_F(DirectCopies, LeaveNoLateByteAfterAClose) {
  Bytes theirs(16 << 20);
  const Bytes mine(theirs.size(), std::byte{1});
  std::atomic<int> writes = 0;
  std::thread writer([&, &rail = rail()] {
    while (rail.write_peer(mine, reinterpret_cast<std::uintptr_t>(theirs.data()))) ++writes;
    ++writes;
  });
  while (writes == 0) std::this_thread::yield();
  receiver.close(receiver.rail_to(0));
  const std::byte written = std::exchange(theirs.back(), std::byte{2});
  writer.join();
  EXPECT_EQ(written, std::byte{1});
  EXPECT_EQ(theirs.back(), std::byte{2});
}

TEST_F(SharedRegions, AClosedRailGoesDownAtThePeerAfterItsLastFrame) {
  for (const auto habit : {TestRank::Habit::polls, TestRank::Habit::sleeps_deeply}) {
    TestJob pair = make_job();
    ASSERT_TRUE(pair.connect(0, 1));
    pair[1].set_habit(habit);
    ASSERT_TRUE(pair.send(0, pair[0].rail_to(1), patterned_bytes(40, 1)));
    ASSERT_TRUE(pair.run_until([&] { return pair[1].frames.size() == 1; }));
    if (habit == TestRank::Habit::polls) {
      ASSERT_TRUE(pair[0].try_send(pair[0].rail_to(1), patterned_bytes(40, 2)));
    } else {
      ASSERT_TRUE(pair.run_until([&] { return pair[1].is_asleep() && !pair[1].is_woken(); }));
    }
    pair[0].close(pair[0].rail_to(1));
    ASSERT_TRUE(pair.run_until([&] { return !pair[1].losses.empty(); }));
    EXPECT_NE(pair[1].losses.front().cause, "");
    EXPECT_EQ(pair[1].frames.size(), habit == TestRank::Habit::polls ? 2U : 1U);
    EXPECT_TRUE(pair[0].losses.empty());
  }
}

}  // namespace plait
