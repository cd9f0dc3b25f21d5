#include "tests/tcp/tcp_job.hpp"
#include "transports/tcp/socket.hpp"
#include "transports/tcp/wire.hpp"

namespace plait::tcp {
namespace {

// Something that is not of the job, and has connected to rank 0.
class Stranger {
 public:
  explicit Stranger(TcpJob& job) : job_(job), socket_(start_connect(job.listener_of(0))) {
    EXPECT_TRUE(job.run_until([&] { return path_state(socket_.get()).connected; }));
  }

  void say(std::span<const std::byte> bytes) {
    EXPECT_EQ(send_some(socket_.get(), bytes).bytes, bytes.size());
  }
  void say(const Hello& hello) { say(std::as_bytes(std::span(&hello, 1))); }

  Bytes hear(std::size_t size) {
    Bytes bytes(size);
    std::size_t got = 0;
    EXPECT_TRUE(job_.run_until([&] {
      got += receive_some(socket_.get(), std::span(bytes).subspan(got)).bytes;
      return got == size;
    }));
    return bytes;
  }

  bool is_dropped() const { return peer_has_hung_up(socket_.get()); }
  bool gets_dropped() {
    return job_.run_until([&] { return is_dropped(); });
  }

 private:
  TcpJob& job_;
  FileDescriptor socket_;
};

class Strangers : public testing::Test {
 protected:
  void TearDown() override {
    EXPECT_THAT(job[0].rails_to(1), testing::IsEmpty());
    ASSERT_TRUE(job.connect(1, 0));
    EXPECT_TRUE(job.carries_a_frame(1, 0));
    EXPECT_THAT(job[0].losses, testing::IsEmpty());
  }

  const Hello as_rank_1{.from_rank = 1, .to_rank = 0, .from_dialer = 1};
  TcpJob job;
};

TEST_F(Strangers, AreDroppedAtTheirFirstWrongByte) {
  Stranger browser(job);
  browser.say(std::as_bytes(std::span("G", 1)));
  EXPECT_TRUE(browser.gets_dropped());
}

TEST_F(Strangers, AreDroppedForAMalformedHello) {
  std::vector<Hello> hellos(7, as_rank_1);
  hellos[0].version = 1;
  hellos[1].from_rank = -1;
  hellos[2].from_rank = 2;
  hellos[3].from_rank = 0;
  hellos[4].to_rank = 1;
  hellos[5].purpose = Purpose{4};
  hellos[6].from_dialer = 0;
  for (const Hello& hello : hellos) {
    Stranger stranger(job);
    stranger.say(hello);
    EXPECT_TRUE(stranger.gets_dropped());
  }
}

TEST_F(Strangers, CannotHandBackTheListenersOwnProof) {
  Stranger echo(job);
  echo.say(as_rank_1);
  echo.hear(sizeof(Hello));
  echo.say(echo.hear(sizeof(Proof)));
  EXPECT_TRUE(echo.gets_dropped());
}

TEST_F(Strangers, MayStaySilentButNotPileUp) {
  std::vector<Stranger> crowd;
  crowd.reserve(200);
  while (crowd.size() < 200) crowd.emplace_back(job);
  EXPECT_TRUE(crowd.front().gets_dropped());
  EXPECT_FALSE(crowd.back().is_dropped());
}

TEST(SlowPeers, DialAgainWhenStrangersHaveCrowdedThemOut) {
  TcpJob job;
  job[1].transport().connect(0);
  job[1].set_habit(TestRank::Habit::computes);
  std::vector<Stranger> crowd;
  crowd.reserve(200);
  while (crowd.size() < 200) crowd.emplace_back(job);
  ASSERT_TRUE(crowd.front().gets_dropped());
  job[1].set_habit(TestRank::Habit::polls);
  EXPECT_TRUE(job.await_rails(0, 1));
}

TEST(SlowPeers, AreNotUnreachable) {
  TcpJob job(Environment{{"PLAIT_CONNECT_TIMEOUT", "0.1"}});
  job[1].set_habit(TestRank::Habit::computes);
  job[0].transport().connect(1);
  job.run_for(400ms);
  job[1].set_habit(TestRank::Habit::polls);
  EXPECT_TRUE(job.await_rails(0, 1));
  EXPECT_THAT(job[0].unreachable_peers, testing::IsEmpty());
}

TEST(OtherJobs, AreNotTakenForThePeer) {
  TcpJob job(Environment{{"PLAIT_CONNECT_TIMEOUT", "0.5"}});
  const SocketAddress address = job.listener_of(1);
  job[1].destroy_transport();
  Settings settings = Settings::defaults();
  settings.tcp_ports = {address.port, address.port};
  TcpJob other_job;
  const std::unique_ptr<Transport> other_rank_1 = make_tcp_transport(other_job[1], settings);

  job[0].transport().connect(1);
  ASSERT_TRUE(job.run_until([&] {
    other_rank_1->poll();
    return job[0].unreachable_peers.contains(1);
  }));
  EXPECT_THAT(job[0].unreachable_peers[1], testing::HasSubstr(address.text()));
  EXPECT_THAT(job[0].unreachable_peers[1], testing::HasSubstr("not as that rank of this job"));
}

}  // namespace
}  // namespace plait::tcp
