#include <random>

#include "tests/transports/conformance.hpp"

namespace plait {

using namespace std::chrono_literals;
using Frames = ConnectedPair;

TEST_F(Frames, EveryRailCarriesThemBothWays) { expect_every_rail_works(); }

TEST_F(Frames, ArriveWholeAndInOrderAtAllSizes) {
  const std::size_t largest = rail().traits().max_frame;
  std::vector<std::size_t> sizes;
  for (std::size_t size = 1; size <= 300; ++size) sizes.push_back(size);
  for (std::size_t size = 512; size < largest; size *= 2)
    sizes.insert(sizes.end(), {size - 1, size, 8, size + 1});
  sizes.insert(sizes.end(), {largest - 1, 1, largest, largest, 24});

  for (std::size_t i = 0; i < sizes.size(); ++i)
    ASSERT_TRUE(job.send(0, rail(), patterned_bytes(sizes[i], i)));
  ASSERT_TRUE(job.run_until([&] { return receiver.frames.size() == sizes.size(); }));
  for (std::size_t i = 0; i < sizes.size(); ++i) {
    ASSERT_TRUE(receiver.frames[i].bytes == patterned_bytes(sizes[i], i))
        << sizes[i] << " bytes, frame " << i;
  }
}

TEST_F(Frames, FlushSendsWithNoFurtherCall) {
  expect_every_rail_works();
  receiver.frames.clear();
  sender.set_habit(TestRank::Habit::computes);
  for (int i = 0; i < 5; ++i) ASSERT_TRUE(sender.try_send(rail(), patterned_bytes(32, i)));
  rail().flush();
  EXPECT_TRUE(job.run_until([&] { return receiver.frames.size() == 5; }));
}

TEST_F(Frames, AFullRailSaysTryAgainAndLosesNothing) {
  const std::size_t sent = fill_rail();
  const std::size_t size = rail().traits().max_frame;
  ASSERT_TRUE(job.send(0, rail(), patterned_bytes(size, sent)));
  ASSERT_TRUE(job.run_until([&] { return receiver.frames.size() == sent + 1; }));
  for (std::size_t i = 0; i <= sent; ++i)
    ASSERT_TRUE(receiver.frames[i].bytes == patterned_bytes(size, i)) << i;
}

TEST_F(Frames, TwoFloodsCross) {
  constexpr std::size_t count = 2000;
  const auto frame = [](std::size_t number) { return patterned_bytes(1 + number * 37 % 1024, number); };
  std::size_t sent[2] = {};
  ASSERT_TRUE(job.run_until([&] {
    for (int rank : {0, 1}) {
      while (sent[rank] < count && job[rank].try_send(job[rank].rail_to(1 - rank), frame(sent[rank])))
        ++sent[rank];
    }
    return sender.frames.size() == count && receiver.frames.size() == count;
  }));
  for (const TestRank* rank : {&sender, &receiver}) {
    for (std::size_t i = 0; i < count; ++i) ASSERT_TRUE(rank->frames[i].bytes == frame(i)) << i;
  }
}

TEST_F(Frames, MayBeAnsweredFromInsideTheCallback) {
  receiver.on_frame = [&](Rail& from, std::span<const std::byte> frame) {
    EXPECT_TRUE(receiver.try_send(from, frame));
    from.flush();
  };
  for (std::size_t i = 0; i < 200; ++i) {
    ASSERT_TRUE(job.send(0, rail(), patterned_bytes(48, i)));
    ASSERT_TRUE(job.run_until([&] { return sender.frames.size() > i; }));
    ASSERT_EQ(sender.frames[i].bytes, patterned_bytes(48, i));
  }
}

TEST_F(Frames, OfAllSizesCrossInBurstsOfAllLengths) {
  std::mt19937 random(1);
  std::vector<Bytes> sent[2];
  for (int burst = 0; burst < 60; ++burst) {
    const int from = int(random() % 2);
    Rail& out = job[from].rail_to(1 - from);
    for (std::size_t frames = random() % 24; frames > 0; --frames) {
      const std::size_t size = 1 + random() % (out.traits().max_frame >> random() % 6);
      ASSERT_TRUE(job.send(from, out, sent[from].emplace_back(patterned_bytes(size, random()))));
      if (random() % 3 == 0) job[int(random() % 2)].poll();
    }
  }
  for (const int from : {0, 1}) {
    const auto& arrived = job[1 - from].frames;
    ASSERT_TRUE(job.run_until([&] { return arrived.size() == sent[from].size(); }));
    for (std::size_t i = 0; i < arrived.size(); ++i) ASSERT_TRUE(arrived[i].bytes == sent[from][i]) << i;
  }
}

using Sleep = ConnectedPair;

TEST_F(Sleep, AFrameEndsIt) {
  receiver.set_habit(TestRank::Habit::sleeps_deeply);
  for (std::size_t i = 0; i < 20; ++i) {
    ASSERT_TRUE(job.run_until([&] { return receiver.is_asleep(); }));
    ASSERT_TRUE(job.send(0, rail(), patterned_bytes(16, i)));
    ASSERT_TRUE(job.run_until([&] { return receiver.frames.size() > i; }));
  }
}

TEST_F(Sleep, AFrameThatCameJustBeforeIsNotMissed) {
  struct : Wakeups {
    void watch(int descriptor, short events) override { watched.push_back({descriptor, events, 0}); }
    void wake_after(std::chrono::nanoseconds delay) override { soon = soon || delay <= 2ms; }
    std::vector<pollfd> watched;
    bool soon = false;
  } wakeups;
  receiver.set_habit(TestRank::Habit::computes);
  ASSERT_TRUE(job.send(0, rail(), patterned_bytes(16, 0)));
  job.run_for(20ms);
  if (receiver.transport().arm(wakeups) && !wakeups.soon) {
    EXPECT_GT(::poll(wakeups.watched.data(), wakeups.watched.size(), 10'000), 0);
  }
  receiver.transport().disarm();
}

TEST_F(Sleep, NewRoomEndsIt) {
  const std::size_t sent = fill_rail();
  const Bytes last = patterned_bytes(rail().traits().max_frame, sent);
  sender.set_habit(TestRank::Habit::sleeps_deeply);
  sender.step();
  ASSERT_TRUE(job.run_until([&] { return !sender.is_asleep() && sender.try_send(rail(), last); }));
  EXPECT_TRUE(job.run_until([&] { return receiver.frames.size() == sent + 1; }));
}

TEST_F(Sleep, AnIdleRankIsLeftInPeace) {
  expect_every_rail_works();
  sender.set_habit(TestRank::Habit::sleeps);
  receiver.set_habit(TestRank::Habit::sleeps);
  int rounds_asleep = 0;
  EXPECT_TRUE(job.run_until([&] {
    const bool quiet =
        sender.is_asleep() && !sender.is_woken() && receiver.is_asleep() && !receiver.is_woken();
    rounds_asleep = quiet ? rounds_asleep + 1 : 0;
    return rounds_asleep == 10;
  }));
}

TEST(Connect, SucceedsWhileBothEndsSleep) {
  TestJob job = make_job();
  for (int rank : {0, 1}) job[rank].set_habit(TestRank::Habit::sleeps);
  ASSERT_TRUE(job.run_until([&] { return job[1].is_asleep(); }));
  job[0].set_habit(TestRank::Habit::sleeps);
  EXPECT_TRUE(job.connect(0, 1));
}

}  // namespace plait
