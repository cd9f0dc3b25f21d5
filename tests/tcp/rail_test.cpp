#include <filesystem>

#include "base/text.hpp"
#include "tests/tcp/tcp_job.hpp"
#include "transports/tcp/socket.hpp"
#include "transports/tcp/wire.hpp"

namespace plait::tcp {
namespace {

bool is_held(Rail& rail) {
  std::fill_n(rail.reserve(32), 32, std::byte{1});
  return rail.commit(32);
}

// tests/base has the policy's cases that turn on time.
TEST(Bursts, BeginAnewAfterAPollOrAFlush) {
  TcpJob job;
  ASSERT_TRUE(job.connect(0, 1));
  Rail& rail = job[0].rail_to(1);
  EXPECT_FALSE(is_held(rail));
  job[0].poll();
  EXPECT_FALSE(is_held(rail));
  rail.flush();
  EXPECT_FALSE(is_held(rail));
}

TEST(BusyRails, StillWakeASleeper) {
  TcpJob job;
  ASSERT_TRUE(job.connect(0, 1));
  for (int i = 0; i < 300; ++i) ASSERT_TRUE(job.carries_a_frame(0, 1));
  job[1].set_habit(TestRank::Habit::sleeps_deeply);
  for (int i = 0; i < 100; ++i) ASSERT_TRUE(job.carries_a_frame(0, 1));
}

TEST(Bursts, LeaveOnceTheyAreLarge) {
  TcpJob job;
  ASSERT_TRUE(job.connect(0, 1));
  Rail& rail = job[0].rail_to(1);
  constexpr std::size_t most_held = largest_burst / record_size(32);
  for (std::size_t i = 0; i < 2 * most_held; ++i) is_held(rail);
  job[0].set_habit(TestRank::Habit::computes);
  EXPECT_TRUE(job.run_until([&] { return job[1].frames.size() >= most_held; }));
}

TEST(Streams, SettleOnOneRailEachWhenBothEndsDial) {
  TcpJob job(Environment{{"PLAIT_TCP_STREAMS", "3"}});
  job[0].transport().connect(1);
  job[1].transport().connect(0);
  ASSERT_TRUE(job.run_until([&] { return job[0].rails_to(1).size() + job[1].rails_to(0).size() == 6; }));
  job.run_for(100ms);
  for (const int rank : {0, 1}) {
    EXPECT_EQ(job[rank].rails_to(1 - rank).size(), 3U);
    EXPECT_THAT(job[rank].losses, testing::IsEmpty());
  }
}

TEST(Restoring, KeepsTheRailWhicheverEndLosesIt) {
  TcpJob job;
  ASSERT_TRUE(job.connect(0, 1));
  Rail* const rails[] = {&job[0].rail_to(1), &job[1].rail_to(0)};
  for (const int rank : {0, 1, 1, 0}) {
    const std::size_t losses = job[1 - rank].losses.size();
    job[rank].close(*rails[rank]);
    ASSERT_TRUE(job.await_rails(0, 1));
    EXPECT_EQ(job[1 - rank].losses.size(), losses + 1);
    EXPECT_THAT(job[rank].rails_to(1 - rank), testing::ElementsAre(rails[rank]));
    EXPECT_TRUE(job.carries_a_frame(rank, 1 - rank));
  }
}

// Rank `leaver` ends after so many turns of the handshake that every step of it is met.
TEST(Ending, IsNoFaultAtAnyStepOfAHandshake) {
  for (int round = 0; round < 4 * 12; ++round) {
    const int leaver = round % 2;
    const int dialer = round / 2 % 2;
    TcpJob job;
    job[dialer].transport().connect(1 - dialer);
    for (int turn = 0; turn < round / 4; ++turn) {
      job[turn % 2].transport().disarm();  // makes the poll look at every socket
      job[turn % 2].poll();
    }
    ASSERT_TRUE(job.run_until([&] { return job[leaver].transport().shut_down(); }));
    job[leaver].destroy_transport();
    job.run_for(2ms);
    for (const TestRank::Loss& loss : job[1 - leaver].losses) EXPECT_EQ(loss.cause, "") << "round " << round;
  }
}

void swap_chunks(TcpJob& job, std::size_t rails, std::size_t chunks) {
  ASSERT_TRUE(job.connect(0, 1));
  ASSERT_TRUE(
      job.run_until([&] { return job[0].rails_to(1).size() + job[1].rails_to(0).size() == 2 * rails; }));
  const Bytes data = patterned_bytes(chunks * max_chunk, 7);
  for (const int rank : {0, 1}) job[rank].transfers[1].resize(data.size());
  for (const int rank : {0, 1}) {
    for (std::size_t i = 0; i < chunks; ++i) {
      const ChunkHeader header{.transfer = 1, .offset = i * max_chunk, .size = max_chunk};
      Rail& rail = *job[rank].rails_to(1 - rank)[i % rails];
      ASSERT_TRUE(job.run_until(
          [&] { return job[rank].send_chunk(rail, header, &data[header.offset]) != Post::try_again; }));
    }
  }
  for (const int rank : {0, 1}) {
    ASSERT_TRUE(job.run_until(
        [&] { return job[rank].landed.size() == chunks && job[1 - rank].chunks_pending == 0; }));
    EXPECT_TRUE(job[rank].transfers[1] == data);
  }
}

bool a_socket_awaits_a_batch() {
  return std::ranges::any_of(std::filesystem::directory_iterator("/proc/self/fd"), [](const auto& entry) {
    int bytes = 0;
    socklen_t size = sizeof bytes;
    return getsockopt(std::stoi(entry.path().filename()), SOL_SOCKET, SO_RCVLOWAT, &bytes, &size) == 0 &&
           bytes > 1;
  });
}

TEST(Batches, AreAwaitedOnlyInsideAChunk) {
  TcpJob job;
  ASSERT_TRUE(job.connect(0, 1));
  const Bytes data = patterned_bytes(max_chunk, 3);
  job[1].transfers[1].resize(data.size());
  job[0].send_chunk(job[0].rail_to(1), {.transfer = 1, .size = max_chunk}, data.data());
  bool has_awaited = false;
  ASSERT_TRUE(job.run_until([&] {
    has_awaited |= a_socket_awaits_a_batch();
    return !job[1].landed.empty();
  }));
  EXPECT_EQ(has_awaited, can_await_batches());
  EXPECT_FALSE(a_socket_awaits_a_batch());
  EXPECT_TRUE(job[1].transfers[1] == data);
}

std::vector<std::string> report_at_the_end(TcpJob& job) {
  testing::internal::CaptureStderr();
  job[0].transport().shut_down();
  return split(testing::internal::GetCapturedStderr(), "\n");
}

TEST(BulkThreads, ShareTheStreamsAndTheDirections) {
  // With a number of threads given, no chunk is tried without them.
  TcpJob job({{"PLAIT_TCP_STREAMS", "2"}, {"PLAIT_VERBOSE", "2"}, {"PLAIT_PROGRESS_THREADS", "4"}}, 4);
  swap_chunks(job, 2, 8);
  EXPECT_THAT(
      report_at_the_end(job),
      testing::ElementsAre("plait: rank 0: tcp bulk thread 0 sent 4194400 bytes and received 0 bytes",
                           "plait: rank 0: tcp bulk thread 1 sent 4194400 bytes and received 0 bytes",
                           "plait: rank 0: tcp bulk thread 2 sent 0 bytes and received 4194304 bytes",
                           "plait: rank 0: tcp bulk thread 3 sent 0 bytes and received 4194304 bytes"));
}

TEST(BulkThreads, MayBeJustOne) {
  TcpJob job({{"PLAIT_TCP_STREAMS", "2"}, {"PLAIT_VERBOSE", "2"}}, 1);
  swap_chunks(job, 2, 4);
  EXPECT_THAT(report_at_the_end(job), testing::SizeIs(1));
}

TEST(BulkThreads, DoNotStartForSmallTransfers) {
  TcpJob job({{"PLAIT_VERBOSE", "2"}}, 4);
  ASSERT_TRUE(job.connect(0, 1));
  const Bytes data = patterned_bytes(200'000, 1);
  job[1].transfers[1].resize(data.size());
  job[0].send_chunk(job[0].rail_to(1), {.transfer = 1, .size = 200'000}, data.data());
  ASSERT_TRUE(job.run_until([&] { return !job[1].landed.empty(); }));
  EXPECT_THAT(report_at_the_end(job), testing::IsEmpty());
}

}  // namespace
}  // namespace plait::tcp
