// Shared memory on a host with many ranks.
#include <gtest/gtest.h>

#include <filesystem>

#include "base/abstract_address.hpp"
#include "base/descriptor_passing.hpp"
#include "base/memory_file.hpp"
#include "tests/transports/test_job.hpp"
#include "transports/shm/address.hpp"
#include "transports/shm/control_socket.hpp"
#include "transports/shm/shm.hpp"

namespace plait {
namespace {

std::ptrdiff_t open_descriptors() {
  return std::distance(std::filesystem::directory_iterator("/proc/self/fd"), {});
}

// More ranks than a doorbell has bits, each with a rail to rank 0.
class FullHost : public testing::Test {
 protected:
  void connect_to_root() {
    for (int rank = 1; rank < job.size(); ++rank) {
      job[0].transport().connect(rank);
      if (rank % 2 == 0) job[rank].transport().connect(0);
    }
    for (int rank = 1; rank < job.size(); ++rank)
      ASSERT_TRUE(job.run_until(
          [&] { return job[0].rails_to(rank).size() == 1 && job[rank].rails_to(0).size() == 1; }));
  }
  void idle(int polls) {
    while (polls-- > 0) root.poll();
  }
  void send_to_root(int rank) {
    ASSERT_TRUE(job[rank].try_send(job[rank].rail_to(0), patterned_bytes(8, rank)));
  }

  static constexpr int polls_that_park_all = 20'000;
  TestJob job{make_shm_transport, {.ranks = 70, .one_host = true}};
  TestRank& root = job[0];
};

TEST_F(FullHost, KeepsNoDescriptorForAPeer) {
  job.run_for(std::chrono::milliseconds(1));
  const std::ptrdiff_t before = open_descriptors();
  ASSERT_NO_FATAL_FAILURE(connect_to_root());
  EXPECT_LE(open_descriptors(), before);
}

TEST_F(FullHost, DeliversAtTheNextPollHoweverLongARailWasIdle) {
  ASSERT_NO_FATAL_FAILURE(connect_to_root());
  for (int turn = 0; turn < 3 * job.size(); ++turn) {
    const int rank = 1 + turn * 31 % (job.size() - 1);
    idle(turn * 997 % polls_that_park_all);
    send_to_root(rank);
    root.poll();
    ASSERT_EQ(root.frames.size(), turn + 1U);
    EXPECT_EQ(root.frames.back().bytes, patterned_bytes(8, rank));
  }
}

TEST_F(FullHost, WakesASleeperThroughAParkedRail) {
  ASSERT_NO_FATAL_FAILURE(connect_to_root());
  const std::function<void()> news[] = {[&] { send_to_root(5); },
                                        [&] { job[6].transport().shared_memory()->wake(0); },
                                        [&] { job[7].close(job[7].rail_to(0)); }};
  for (const auto& tell : news) {
    root.set_habit(TestRank::Habit::sleeps_deeply);
    idle(polls_that_park_all);
    ASSERT_TRUE(job.run_until([&] { return root.is_asleep() && !root.is_woken(); }));
    tell();
    EXPECT_TRUE(root.is_woken());
  }
  EXPECT_TRUE(job.run_until([&] { return root.frames.size() == 1 && root.losses.size() == 1; }));
}

TEST_F(FullHost, NoticesThatAParkedRailWasClosed) {
  ASSERT_NO_FATAL_FAILURE(connect_to_root());
  idle(polls_that_park_all);
  job[7].close(job[7].rail_to(0));
  idle(100);
  EXPECT_EQ(root.losses.size(), 1U);
}

TEST_F(FullHost, TakesNoCallWithoutProof) {
  const FileDescriptor socket = shm::make_control_socket();
  const AbstractAddress name(shm::listener_name(root.address_of(0)));
  ASSERT_EQ(connect(socket.get(), name.get(), name.size()), 0);
  const shm::ControlMessage hello{.kind = shm::ControlMessage::Kind::hello, .from = 1};
  ASSERT_GT(
      send_with_descriptor(socket.get(), std::as_bytes(std::span(&hello, 1)), make_memory(1 << 20).get()), 0);
  ASSERT_TRUE(job.run_until([&] { return shm::peek_control(socket.get()).has_value(); })) << "it hangs up";
  EXPECT_TRUE(root.rails_to(1).empty());
}

}  // namespace
}  // namespace plait
