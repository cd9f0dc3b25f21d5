#include <gmock/gmock.h>

#include <cstring>
#include <set>

#include "base/deferred_errors.hpp"
#include "tests/transports/scarcity/scarcity.hpp"
#include "tests/transports/test_job.hpp"
#include "transports/shm/shm.hpp"
#include "transports/tcp/tcp.hpp"

namespace plait {
namespace {

using namespace std::chrono_literals;
using testing::IsEmpty;

TestJob make_job(const std::string& transport, int ranks = 2) {
  return TestJob(transport == "shm" ? make_shm_transport : make_tcp_transport,
                 {.ranks = ranks,
                  .one_host = true,
                  .bulk_threads = 1,
                  .settings = {{"PLAIT_CONNECT_TIMEOUT", "0.1"}},
                  .before_thread = fail_if_thread_is_refused,
                  .allows_shortages = true});
}

void expect_no_fault(TestJob& job) {
  for (int rank = 0; rank < job.size(); ++rank) {
    EXPECT_THAT(job[rank].unreachable_peers, IsEmpty());
    EXPECT_THAT(job[rank].losses, IsEmpty());
  }
}

void swap_frames(TestJob& job) {
  for (const int rank : {0, 1}) {
    job[1 - rank].frames.clear();
    ASSERT_TRUE(job.send(rank, job[rank].rail_to(1 - rank), patterned_bytes(100, rank)));
    job[rank].rail_to(1 - rank).flush();
    ASSERT_TRUE(job.run_until([&] { return !job[1 - rank].frames.empty(); }));
    EXPECT_EQ(job[1 - rank].frames.front().bytes, patterned_bytes(100, rank));
  }
}

void send_chunks(TestJob& job, std::uint32_t count) {
  constexpr std::uint32_t size = 1 << 20;
  static const Bytes data = patterned_bytes(std::size_t{8} * size, 1);
  job[1].landed.clear();
  job[1].transfers[1] = Bytes(std::size_t{count} * size);
  for (std::uint64_t offset = 0; offset < std::uint64_t{count} * size; offset += size) {
    ASSERT_TRUE(job.run_until([&] {
      return job[0].send_chunk(job[0].rail_to(1), {1, offset, size}, &data[offset]) != Post::try_again;
    }));
  }
  ASSERT_TRUE(job.run_until([&] { return job[1].landed.size() == count && job[0].chunks_pending == 0; }));
  EXPECT_EQ(std::memcmp(job[1].transfers[1].data(), data.data(), job[1].transfers[1].size()), 0);
}

// Returns false if `create` or `attach` threw a Shortage, which a collective answers by going on without.
bool share_region(TestJob& job, std::uint64_t key) {
  try {
    const auto made = job[0].transport().shared_memory()->create(key, 64, std::vector{1});
    made->bytes()[0] = std::byte{42};
    std::unique_ptr<SharedRegion> attached;
    EXPECT_TRUE(job.run_until(
        [&] { return (attached = job[1].transport().shared_memory()->attach(0, key)) != nullptr; }));
    EXPECT_TRUE(attached && attached->bytes()[0] == std::byte{42});
    return true;
  } catch (const Shortage&) {
    return false;
  }
}

void connect_pair(TestJob& job) {
  job[0].transport().connect(1);
  ASSERT_TRUE(job.run_until([&] { return !job[0].rails_to(1).empty() && !job[1].rails_to(0).empty(); }));
}

void use_everything(TestJob& job) {
  for (const int rank : {0, 1}) job[rank].set_habit(TestRank::Habit::sleeps);
  ASSERT_NO_FATAL_FAILURE(connect_pair(job));
  ASSERT_NO_FATAL_FAILURE(swap_frames(job));
  if (job[0].transport().shared_memory() != nullptr) {
    share_region(job, 1);
  } else {
    send_chunks(job, 1);
  }
}

class Shortages : public testing::TestWithParam<std::string> {
 protected:
  // Refuses `count` acquisitions in a row, from the k-th on, for every k. Returns the kinds that it met.
  static std::set<std::string, std::less<>> sweep(int count) {
    std::set<std::string, std::less<>> kinds;
    for (int k = 0, calls = 0; k <= calls && !HasFailure(); ++k) {
      SCOPED_TRACE(k);
      calls = 0;
      Scarcity scarcity;
      bool is_optional = false;  // the memory in which TCP's ranks share what they hear
      scarcity.refuses = [&](std::string_view call) {
        if (calls++ == k) {
          kinds.emplace(call);
          is_optional = GetParam() == "tcp" && (call == "memfd_create" || call == "mmap");
        }
        return calls > k && calls <= k + count;
      };
      bool has_started = false;
      try {
        TestJob job = make_job(GetParam());
        has_started = true;
        EXPECT_TRUE(calls <= k || is_optional) << "it started without something";
        const Instant start = Clock::now();
        use_everything(job);
        const auto pauses = (Clock::now() - start) / DeferredErrors::pause;
        EXPECT_LE(job[0].shortages + job[1].shortages, 8 * (1 + pauses)) << "it does not pause";
        scarcity.refuses = nullptr;
        swap_frames(job);
        expect_no_fault(job);
      } catch (const Shortage& shortage) {
        EXPECT_FALSE(has_started) << shortage.what();
      }
    }
    return kinds;
  }
};

INSTANTIATE_TEST_SUITE_P(BuiltIn, Shortages, testing::Values("shm", "tcp"),
                         [](const auto& info) { return info.param; });

TEST_P(Shortages, LoseNothingAtAnyStep) {
  const std::set<std::string, std::less<>> of_shm{"socket",       "accept4", "epoll_create1", "epoll_ctl",
                                                  "memfd_create", "mmap",    "descriptor"};
  const std::set<std::string, std::less<>> of_tcp{"socket",         "accept4", "epoll_create1", "epoll_ctl",
                                                  "timerfd_create", "eventfd", "getifaddrs",    "thread",
                                                  "memfd_create",   "mmap"};
  EXPECT_EQ(sweep(1), GetParam() == "shm" ? of_shm : of_tcp);
}

TEST_P(Shortages, MayOutlastTheConnectTimeoutAtAnyStep) { EXPECT_THAT(sweep(6), testing::Not(IsEmpty())); }

TEST_P(Shortages, AreThrownAfterEachPauseUntilTheyPass) {
  for (const auto& [call, rank] : {std::pair("socket", 0), {"accept4", 1}}) {
    TestJob job = make_job(GetParam());
    Scarcity scarcity;
    std::size_t refusals = 0;
    scarcity.refuses = [&, refused = call](std::string_view name) { return name == refused && ++refusals; };
    const Instant start = Clock::now();
    job[0].transport().connect(1);
    ASSERT_TRUE(job.run_until([&, &starved = job[rank]] { return starved.shortages == 5; }));
    EXPECT_GE(Clock::now() - start, 4 * DeferredErrors::pause);
    EXPECT_EQ(refusals, 5U);
    EXPECT_THAT(job[rank].rails_to(1 - rank), IsEmpty());
    scarcity.refuses = nullptr;
    ASSERT_TRUE(job.await_rails(0, 1));
    expect_no_fault(job);
  }
}

TEST_P(Shortages, NeverStopARailThatIsUp) {
  TestJob job = make_job(GetParam(), 3);
  ASSERT_NO_FATAL_FAILURE(connect_pair(job));
  Scarcity scarcity;
  scarcity.refuses = [](std::string_view) { return true; };
  if (job[0].rail_to(1).traits().max_chunk > 0) send_chunks(job, 8);
  EXPECT_EQ(job[0].shortages, 0U) << "it would fail receives from any source, which need nothing";
  job[0].transport().connect(2);
  for (int i = 0; i < 100; ++i) ASSERT_NO_FATAL_FAILURE(swap_frames(job));
  for (const int rank : {0, 1}) job[rank].set_habit(TestRank::Habit::sleeps);
  ASSERT_NO_FATAL_FAILURE(swap_frames(job));
  if (job[0].rail_to(1).traits().max_chunk > 0) send_chunks(job, 8);
  EXPECT_GT(job[0].shortages, 0U);
  expect_no_fault(job);
}

// As the engine does, the rank closes its rails and never polls again.
TEST_P(Shortages, OfMemoryLeaveNoPeerWaiting) {
  int failures = 0;
  for (const int victim : {0, 1}) {
    for (int k = 0, calls = 0; k <= calls && !HasFailure(); ++k) {
      SCOPED_TRACE(testing::Message() << "allocation " << k << " of rank " << victim);
      calls = 0;
      TestJob job = make_job(GetParam());
      Scarcity scarcity;
      scarcity.refuses_allocation = [&] { return job[victim].is_in_transport() && calls++ == k; };
      try {
        use_everything(job);
      } catch (const std::bad_alloc&) {
        ++failures;
        job[victim].set_habit(TestRank::Habit::computes);
        for (Rail* rail : job[victim].rails_to(1 - victim)) job[victim].close(*rail);
        TestRank& other = job[1 - victim];
        other.transport().disarm();  // makes the poll look at every socket
        other.poll();
        EXPECT_TRUE(job.run_until(
            [&] { return other.rails_to(victim).empty() && !other.transport().awaits_answer(victim); }));
      }
      scarcity.refuses_allocation = nullptr;
    }
  }
  EXPECT_GT(failures, 5);
}

TEST_P(Shortages, OfRoomInTheBacklogOnlyDelay) {
  Scarcity scarcity;
  scarcity.backlog = 1;
  TestJob job = make_job(GetParam(), 6);
  job[0].set_habit(TestRank::Habit::computes);
  for (int rank = 1; rank < job.size(); ++rank) {
    job[rank].set_habit(TestRank::Habit::sleeps);
    job[rank].transport().connect(0);
  }
  job.run_for(2s);
  // The root calls some of those that it has kept waiting.
  for (const int rank : {1, 5}) job[0].transport().connect(rank);
  job[0].set_habit(TestRank::Habit::polls);
  for (int rank = 1; rank < job.size(); ++rank) {
    ASSERT_TRUE(job.await_rails(0, rank));
    ASSERT_TRUE(job.send(0, job[0].rail_to(rank), patterned_bytes(8, rank)));
    ASSERT_TRUE(job.run_until([&] { return !job[rank].frames.empty(); }));
    EXPECT_EQ(job[rank].shortages, 0U);
  }
  expect_no_fault(job);
}

TEST(Lanes, AreDoneWithoutUntilThePeerCanAccept) {
  TestJob job = make_job("tcp");
  ASSERT_NO_FATAL_FAILURE(connect_pair(job));
  Scarcity scarcity;
  bool has_accepted = false;
  scarcity.refuses = [](std::string_view call) { return call == "accept4"; };
  send_chunks(job, 8);
  scarcity.refuses = [&](std::string_view call) {
    has_accepted |= call == "accept4";
    return false;
  };
  ASSERT_TRUE(job.run_until([&] { return has_accepted; }));
  send_chunks(job, 8);
  expect_no_fault(job);
}

TEST(BulkThreads, AreDoneWithoutIfTheyCannotStart) {
  TestJob job = make_job("tcp");
  ASSERT_NO_FATAL_FAILURE(connect_pair(job));
  Scarcity scarcity;
  scarcity.refuses = [](std::string_view call) { return call == "thread"; };
  send_chunks(job, 4);
  for (const int rank : {0, 1})
    EXPECT_THAT(job[rank].warnings, testing::ElementsAre(testing::HasSubstr("cannot start")));
}

TEST(Regions, ThatCannotBeHadFailInAttachAndNotInAPoll) {
  for (const std::string_view refused : {"descriptor", "mmap"}) {
    TestJob job = make_job("shm");
    ASSERT_NO_FATAL_FAILURE(connect_pair(job));
    const auto made = job[0].transport().shared_memory()->create(1, 64, std::vector{1});
    {
      Scarcity scarcity;
      scarcity.refuses = [&](std::string_view call) { return call == refused; };
      const auto attach = [&] { return job[1].transport().shared_memory()->attach(0, 1) != nullptr; };
      EXPECT_THROW(std::ignore = job.run_until(attach), Shortage);
    }
    EXPECT_EQ(job[1].shortages, 0U);
    EXPECT_TRUE(share_region(job, 2));
  }
}

TEST(Regions, AreNotAwaitedFromAnOwnerWhoseCallCannotBeTaken) {
  TestJob job = make_job("shm");
  Scarcity scarcity;
  scarcity.refuses = [](std::string_view call) { return call == "accept4"; };
  EXPECT_FALSE(share_region(job, 1));
  scarcity.refuses = nullptr;
  ASSERT_TRUE(job.await_rails(0, 1));
  EXPECT_TRUE(share_region(job, 2));
}

TEST(Wakes, ThatCannotBeSentAreSentLater) {
  TestJob job = make_job("shm");
  job[1].set_habit(TestRank::Habit::sleeps_deeply);
  ASSERT_TRUE(job.run_until([&] { return job[1].is_asleep() && !job[1].is_woken(); }));
  Scarcity scarcity;
  scarcity.refuses = [](std::string_view) { return true; };
  job[0].transport().shared_memory()->wake(1);
  scarcity.refuses = nullptr;
  EXPECT_TRUE(job.run_until([&] { return !job[1].rails_to(0).empty(); }));
  EXPECT_EQ(job[0].shortages, 1U);
}

}  // namespace
}  // namespace plait
