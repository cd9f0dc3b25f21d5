#include <cstring>
#include <filesystem>
#include <random>

#include "tests/tcp/tcp_job.hpp"
#include "transports/tcp/wire.hpp"

namespace plait::tcp {
namespace {

using testing::IsEmpty;

// Of all ranks, with both ends counted.
int open_connections() {
  return int(
      std::ranges::count_if(std::filesystem::directory_iterator("/proc/self/fd"), [](const auto& entry) {
        const int socket = std::stoi(entry.path().filename());
        return socket > 2 && is_connected(socket);
      }));
}

struct LimitedJob : TestJob {
  LimitedJob(int ranks, const Limits& limits, const TestJobOptions& options = {})
      : TestJob([&](TransportHost& host,
                    const Settings& settings) { return make_transport(host, settings, limits); },
                {.ranks = ranks,
                 .one_host = true,
                 .bulk_threads = options.bulk_threads,
                 .settings = options.settings}) {}

  bool connect_quickly(int from, int to) {
    (*this)[from].transport().connect(to);
    return run_until(
        [&] { return !(*this)[from].rails_to(to).empty() && !(*this)[to].rails_to(from).empty(); });
  }

  bool carries_a_frame(int from, int to) {
    const std::size_t before = (*this)[to].frames.size();
    return send(from, (*this)[from].rail_to(to), patterned_bytes(40, 1)) &&
           run_until([&] { return (*this)[to].frames.size() > before; });
  }

  bool closes_all() {
    return run_until([] { return open_connections() == 0; });
  }

  void expect_no_loss() {
    for (int rank = 0; rank < size(); ++rank) {
      for (const TestRank::Loss& loss : (*this)[rank].losses) EXPECT_EQ(loss.cause, "") << "rank " << rank;
      EXPECT_THAT((*this)[rank].unreachable_peers, IsEmpty());
    }
  }
};

constexpr Limits soon_idle{.idle_time = 2ms, .unused_time = 1ms};
constexpr Limits few_descriptors{.descriptors = 8};

TEST(IdleConnections, CloseAndReopenUnseen) {
  LimitedJob job(2, soon_idle);
  ASSERT_TRUE(job.connect_quickly(0, 1));
  for (const int rank : {0, 1}) job[rank].set_habit(TestRank::Habit::sleeps);
  ASSERT_TRUE(job.closes_all());
  const Bytes data = patterned_bytes(max_chunk, 5);
  job[0].transfers[1].resize(max_chunk);
  ASSERT_TRUE(job.run_until([&] {
    return job[1].send_chunk(job[1].rail_to(0), {.transfer = 1, .size = max_chunk}, data.data()) !=
           Post::try_again;
  }));
  ASSERT_TRUE(job.run_until([&] { return !job[0].landed.empty(); }));
  EXPECT_TRUE(job[0].transfers[1] == data);
  ASSERT_TRUE(job.closes_all());
  EXPECT_TRUE(job.carries_a_frame(0, 1));
  EXPECT_THAT(job[0].losses, IsEmpty());
  EXPECT_THAT(job[1].losses, IsEmpty());
}

TEST(IdleConnections, StayOpenWithoutAProgressThread) {
  LimitedJob job(2, soon_idle, {.settings = {{"PLAIT_PROGRESS_THREADS", "0"}}});
  ASSERT_TRUE(job.connect_quickly(0, 1));
  job.run_for(500ms);
  EXPECT_EQ(open_connections(), 2);
}

TEST(IdleConnections, StillFailAtBothEnds) {
  LimitedJob job(3, soon_idle);
  for (const int peer : {0, 2}) ASSERT_TRUE(job.connect_quickly(1, peer));
  ASSERT_TRUE(job.closes_all());
  for (const int peer : {0, 2}) {
    // The peer calls to reopen while this end calls to start anew.
    job[peer].rail_to(1).reserve(8);
    job[1].close(job[1].rail_to(peer));
    ASSERT_TRUE(job.run_until([&] { return !job[peer].losses.empty(); }));
    ASSERT_TRUE(job.await_rails(1, peer));
    EXPECT_TRUE(job.carries_a_frame(1, peer));
  }
}

TEST(IdleConnections, ThatCannotReopenAreFailedRails) {
  LimitedJob job(2, soon_idle);
  ASSERT_TRUE(job.connect_quickly(0, 1));
  ASSERT_TRUE(job.closes_all());
  job[1].destroy_transport();
  job[0].set_habit(TestRank::Habit::sleeps);
  EXPECT_EQ(job[0].rail_to(1).reserve(8), nullptr);
  ASSERT_TRUE(job.run_until([&] { return !job[0].losses.empty(); }));
  EXPECT_THAT(job[0].losses.front().cause, testing::HasSubstr("Connection refused"));
}

TEST(FewDescriptors, AreTakenFromTheLeastRecentlyUsed) {
  LimitedJob job(12, few_descriptors);
  for (int peer = 1; peer < job.size(); ++peer) {
    ASSERT_TRUE(job.connect_quickly(0, peer));
    ASSERT_TRUE(job.carries_a_frame(0, peer));
    ASSERT_TRUE(job[0].try_send(job[0].rail_to(1), patterned_bytes(8, 0))) << "it was closed for " << peer;
    job[0].rail_to(1).flush();
    EXPECT_LE(open_connections(), 2 * *few_descriptors.descriptors);
  }
  job.expect_no_loss();
}

TEST(FewDescriptors, DoNotWaitForPeersThatCompute) {
  LimitedJob job(12, few_descriptors);
  for (int peer = 1; peer < job.size(); ++peer) {
    ASSERT_TRUE(job.connect_quickly(0, peer));
    ASSERT_TRUE(job.carries_a_frame(0, peer));
    if (peer <= 2) job[peer].set_habit(TestRank::Habit::computes);
  }
  // These frames cross the closing.
  for (const int peer : {1, 2}) {
    ASSERT_TRUE(job[peer].try_send(job[peer].rail_to(0), patterned_bytes(8, peer)));
    job[peer].set_habit(TestRank::Habit::polls);
    ASSERT_TRUE(job.carries_a_frame(0, peer));
  }
  EXPECT_EQ(job[0].frames.size(), 2U);
  job.expect_no_loss();
}

// Every rank sends numbered frames and chunks to every other, in an order and at a pace that the seed picks.
class DenseExchange {
 public:
  static constexpr int ranks = 14;
  static constexpr std::uint32_t messages = 12;
  static constexpr std::uint32_t chunk_size = 100'000;

  explicit DenseExchange(int seed) : job(ranks, few_descriptors, {.bulk_threads = seed % 2}), random_(seed) {
    for (int rank = 0; rank < ranks; ++rank) {
      job[rank].on_frame = [this, rank](Rail& rail, std::span<const std::byte> frame) {
        EXPECT_TRUE(std::ranges::equal(frame, frame_number(received_[rail.peer()][rank]++)));
        ++frames_;
      };
      for (int peer = 0; peer < ranks; ++peer) {
        if (peer == rank) continue;
        job[rank].transfers[peer].resize(offset + chunk_size);
        if (peer < rank || random_() % 2 == 0) job[rank].transport().connect(peer);
      }
    }
  }

  void step() {
    const int rank = int(random_() % ranks);
    for (int peer = 0; peer < ranks; ++peer) {
      if (peer != rank && random_() % 2 == 0 && !job[rank].rails_to(peer).empty()) send_next(rank, peer);
    }
    job[rank].poll();
  }

  bool is_complete() {
    for (int rank = 0; rank < ranks; ++rank) {
      if (job[rank].landed.size() < ranks - 1 || job[rank].chunks_pending > 0) return false;
    }
    return frames_ >= messages * ranks * (ranks - 1);
  }

  void expect_every_chunk_once() {
    for (int rank = 0; rank < ranks; ++rank) {
      EXPECT_EQ(job[rank].landed.size(), ranks - 1U);
      for (const auto& [peer, bytes] : job[rank].transfers)
        EXPECT_EQ(std::memcmp(&bytes[offset], data_.data(), chunk_size), 0);
    }
  }

  LimitedJob job;

 private:
  static constexpr std::size_t offset = 1 << 20;  // bulk threads leave small transfers alone

  static Bytes frame_number(std::uint32_t number) {
    return patterned_bytes(number % 5 == 4 ? 40'000 : 24, number);
  }

  void send_next(int rank, int peer) {
    Rail& rail = job[rank].rail_to(peer);
    std::uint32_t& sent = sent_[rank][peer];
    if (sent >= messages / 2 && !has_sent_chunk_[rank][peer]) {
      const ChunkHeader header{.transfer = std::uint64_t(rank), .offset = offset, .size = chunk_size};
      has_sent_chunk_[rank][peer] = job[rank].send_chunk(rail, header, data_.data()) != Post::try_again;
    } else if (sent < messages) {
      sent += job[rank].try_send(rail, frame_number(sent));
    }
  }

  const Bytes data_ = patterned_bytes(chunk_size, 9);
  std::minstd_rand random_;
  std::uint32_t sent_[ranks][ranks] = {};
  std::uint32_t received_[ranks][ranks] = {};
  bool has_sent_chunk_[ranks][ranks] = {};
  std::uint32_t frames_ = 0;
};

TEST(FewDescriptors, CarryADenseExchangeOnceAndInOrder) {
  for (const int seed : {1, 2}) {
    DenseExchange exchange(seed);
    const Instant deadline = Clock::now() + 4 * TestJob::patience;
    while (!exchange.is_complete() && !HasFailure()) {
      ASSERT_LT(Clock::now(), deadline);
      exchange.step();
    }
    exchange.expect_every_chunk_once();
    EXPECT_TRUE(exchange.job.shut_down());
    exchange.job.expect_no_loss();
  }
}

// Rank 0 sends to more peers than it has descriptors, so each turn finds closings and reopenings under way.
TEST(Ending, IsNoFaultAtAnyStepOfClosingOrReopening) {
  for (int round = 0; round < 2 * 20; ++round) {
    LimitedJob job(5, {.descriptors = 3});
    for (int peer = 1; peer < job.size(); ++peer) ASSERT_TRUE(job.connect_quickly(0, peer));
    for (int turn = 0; turn < round / 2; ++turn) {
      for (int peer = 1; peer < job.size(); ++peer)
        job[0].try_send(job[0].rail_to(peer), patterned_bytes(8, 0));
      for (int rank = 0; rank < job.size(); ++rank) {
        job[rank].transport().disarm();  // makes the poll look at every socket
        job[rank].poll();
      }
    }
    const int leaver = round % 2;
    ASSERT_TRUE(job.run_until([&] { return job[leaver].transport().shut_down(); }));
    job[leaver].destroy_transport();
    job.run_for(1ms);
    for (int rank = 0; rank < job.size(); ++rank) {
      for (const TestRank::Loss& loss : job[rank].losses) EXPECT_EQ(loss.cause, "") << "round " << round;
    }
  }
}

}  // namespace
}  // namespace plait::tcp
