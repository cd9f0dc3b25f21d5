// What the streams between an origin and a target promise.
#include <gmock/gmock.h>

#include <numeric>

#include "tests/rma/sim_program.hpp"

namespace plait::rma {
namespace {

using testing::AllOf;
using testing::Each;
using testing::HasSubstr;

constexpr double latency = 1e-3;  // so long that nothing else counts

// A rank on each host, each with a window of words.
class Remote : public testing::Test {
 protected:
  using Words = std::vector<std::int64_t>;
  using Body = std::function<void(SimProcess&, Window&)>;

  std::string run(int ranks, const Body& body, Flavor flavor = Flavor::created) {
    sim::Scenario scenario = sim::Scenario::blocked(ranks, 1);
    scenario.network.front().latency = latency;
    scenario.checks_each_step = false;
    memory.assign(ranks, Words(4096));
    const auto program = [=, this](SimProcess& process) {
      const bool is_created = flavor == Flavor::created;
      Window& window = process.make_window({flavor, is_created ? memory[process.rank].data() : nullptr,
                                            is_created ? 4096 * 8 : 0, is_created ? 8 : 1});
      window.set_name("grid");
      body(process, window);
    };
    return job.emplace(scenario).run(program);
  }

  Location at(int rank, Count displacement = 0, Count count = 1) const {
    return {rank, displacement, count, *word};
  }
  static Buffer buffer_of(const std::int64_t& value) { return Buffer::dense(&value, sizeof value); }

  const LayoutPtr word = Layout::of(Element::int64);
  std::vector<Words> memory;
  std::optional<SimJob> job;
};

TEST_F(Remote, AShortLockEpochTakesOneRoundTripWhileTheTargetComputes) {
  const auto body = [&](SimProcess& process, Window& window) {
    memory[1][5] = 42;
    if (process.rank == 1) return process.compute(1);
    std::int64_t value = 0;
    const double start = process.now();
    window.lock(process, LockType::exclusive, 1, true);
    window.get(process, buffer_of(value), at(1, 5));
    window.unlock(process, 1);
    EXPECT_EQ(value, 42);
    EXPECT_NEAR(process.now() - start, 2 * latency, latency / 10);
  };
  EXPECT_EQ(run(2, body), "");
}

TEST_F(Remote, AFenceOfFewRanksTakesOneTrip) {
  const auto body = [&](SimProcess& process, Window& window) {
    window.fence(process, true);
    const double start = process.now();
    for (std::int64_t round = 1; round <= 20; ++round) {
      window.put(process, buffer_of(round), at(1 - process.rank));
      window.fence(process, true);
    }
    EXPECT_NEAR(process.now() - start, 20 * latency, 2 * latency);
  };
  EXPECT_EQ(run(2, body), "");
}

TEST_F(Remote, AFloodStopsAtItsCreditWhileTheTargetIsLocked) {
  constexpr std::int64_t puts = 50'000;
  const auto body = [&](SimProcess& process, Window& window) {
    if (process.rank == 0) process.compute(0.1);
    window.lock(process, LockType::exclusive, 1, true);
    if (process.rank == 1) {
      process.compute(10);
      EXPECT_LT(job->simulation.network_bytes(), credit_window * 5 / 4);
      EXPECT_EQ(job->processes[0].awaited(),
                "the exclusive lock on rank 1 of window \"grid\", where rank 1 holds a lock");
    }
    for (std::int64_t i = 1; process.rank == 0 && i <= puts; ++i) window.put(process, buffer_of(i), at(1));
    window.unlock(process, 1);
    process.free(window);
  };
  EXPECT_EQ(run(2, body), "");
  EXPECT_EQ(memory[1][0], puts);
}

TEST_F(Remote, LocksAreGrantedInTheOrderOfTheRequests) {
  std::vector<int> order;
  const auto body = [&](SimProcess& process, Window& window) {
    process.barrier();
    process.compute(5 * latency * process.rank);
    window.lock(process, process.rank % 2 == 0 ? LockType::shared : LockType::exclusive, 0, true);
    window.flush(process, 0, Window::Completion::remote);
    order.push_back(process.rank);
    process.compute(20 * latency);
    window.unlock(process, 0);
    process.free(window);
  };
  EXPECT_EQ(run(5, body), "");
  EXPECT_THAT(order, testing::ElementsAre(0, 1, 2, 3, 4));
}

// Each shared request comes after an exclusive one, which waits for the other asker's MPI_Win_lock_all.
TEST_F(Remote, ASharedLockDoesNotWaitForEverBehindAnExclusiveRequest) {
  const auto body = [&](SimProcess& process, Window& window) {
    if (process.rank < 2) {
      window.lock_all(process, true);
      process.compute(1);
      window.put(process, buffer_of(1), at(1 - process.rank));
      window.flush_all(process, Window::Completion::remote);
      window.unlock_all(process);
    } else {
      process.compute(0.5);
      window.lock(process, LockType::exclusive, process.rank - 2, true);
      window.put(process, buffer_of(2), at(process.rank - 2));
      window.unlock(process, process.rank - 2);
    }
    process.free(window);
  };
  EXPECT_EQ(run(4, body), "");
  EXPECT_EQ(memory[0][0], 2);
  EXPECT_EQ(memory[1][0], 2);
}

TEST_F(Remote, ALockWaitsForThoseThatLockAllHasAskedFor) {
  const auto body = [&](SimProcess& process, Window& first) {
    Window& second = process.make_window({});
    if (process.rank == 0) first.lock(process, LockType::exclusive, 0, true);
    process.barrier();
    if (process.rank == 0) process.compute(1);
    if (process.rank == 1) first.lock_all(process, true);
    first.put(process, buffer_of(1), at(0));
    second.lock(process, LockType::exclusive, 1, true);
    second.flush(process, 1, Window::Completion::remote);
    process.rank == 0 ? first.unlock(process, 0) : first.unlock_all(process);
    second.unlock(process, 1);
    process.barrier();
  };
  EXPECT_EQ(run(2, body), "");
}

TEST_F(Remote, AnOperandMayBeShorterThanWhatIsFetched) {
  const auto body = [&](SimProcess& process, Window& window) {
    memory[process.rank][0] = memory[process.rank][1] = 5;
    window.fence(process, true);
    std::array<std::int64_t, 2> fetched{};
    const Buffer result = word->buffer(fetched.data(), 2);
    window.accumulate(process, Update::of(Operator::sum, Element::int64), buffer_of(1), &result,
                      at(1 - process.rank, 0, 2));
    window.fence(process, false);
    EXPECT_THAT(fetched, Each(5));
    EXPECT_EQ(memory[process.rank][0], 6);
    EXPECT_EQ(memory[process.rank][1], 5);
  };
  EXPECT_EQ(run(2, body), "");
}

TEST_F(Remote, ALayoutIsSentOnce) {
  std::vector<Layout::Block> blocks;
  blocks.reserve(500);
  for (Count i = 0; i < 500; ++i) blocks.push_back({(4 * i + i % 3) * 8, 1, word.get()});
  const LayoutPtr scattered = Layout::blocks(blocks);
  const Words data(500, 7);
  const auto body = [&](SimProcess& process, Window& window) {
    window.fence(process, true);
    for (int i = 0; process.rank == 0 && i < 20; ++i)
      window.put(process, word->buffer(data.data(), 500), {1, 0, 1, *scattered});
    window.fence(process, false);
  };
  EXPECT_EQ(run(2, body), "");
  EXPECT_EQ(std::reduce(memory[1].begin(), memory[1].end()), 500 * 7);
  EXPECT_LT(job->simulation.network_bytes(), 24 * 500 * 8);
}

TEST_F(Remote, ADynamicWindowRefusesAllOfAnAccessThatOverreaches) {
  const Words ones(4096, 1);
  const auto body = [&](SimProcess& process, Window& window) {
    const auto address = reinterpret_cast<std::intptr_t>(memory[1].data());
    if (process.rank == 1) window.attach(address, 4000 * 8);
    process.barrier();
    window.lock_all(process, true);
    const auto flush = [&] { window.flush(process, 1, Window::Completion::remote); };
    Words fetched(4096);
    for (const auto& [first, count] : {std::pair<Count, Count>{3999, 2}, {0, 4001}}) {
      if (process.rank == 1) break;
      const Buffer data = word->buffer(ones.data(), count);
      const Location there = at(1, address + first * 8, count);
      const auto is_refused =
          testing::ThrowsMessage<Error>(AllOf(HasSubstr("rank 0"), HasSubstr("rank 1, on host1")));
      window.put(process, data, there);
      EXPECT_THAT(flush, is_refused);
      window.accumulate(process, Update::of(Operator::sum, Element::int64), data, nullptr, there);
      EXPECT_THAT(flush, is_refused);
      Request& request = process.engine.open_request();
      window.get(process, word->buffer(fetched.data(), count), there, &request);
      EXPECT_THROW(process.wait_for(request), Error);
      EXPECT_THAT(flush, is_refused);
    }
    window.unlock_all(process);
    process.free(window);
  };
  EXPECT_EQ(run(2, body, Flavor::dynamic), "");
  EXPECT_THAT(memory[1], Each(0));
}

TEST_F(Remote, TheLockOfALostOriginPassesOn) {
  const auto body = [&](SimProcess& process, Window& window) {
    if (process.rank == 0) return process.compute(100);
    process.compute(process.rank);
    window.lock(process, LockType::exclusive, 0, true);
    window.flush(process, 0, Window::Completion::remote);
    if (process.rank == 1) {
      process.compute(3);
      for (const int host : {1, 2}) job->simulation.cut(host, 0, 0.1);
    }
    window.put(process, buffer_of(process.rank), at(0));
    window.unlock(process, 0);
  };
  EXPECT_THAT(run(4, body), AllOf(HasSubstr("rank 1 failed"), HasSubstr("rank 2 failed"),
                                  testing::Not(HasSubstr("rank 3"))));
  EXPECT_EQ(memory[0][0], 3);
}

TEST_F(Remote, WaitsNameTheRankThatIsMissing) {
  const auto fence = [&](SimProcess& process, Window& window) {
    if (process.rank != 1) window.fence(process, true);
  };
  EXPECT_THAT(run(3, fence), HasSubstr("rank 2 waits for rank 1 to reach the fence of window \"grid\""));
  const auto post = [&](SimProcess& process, Window& window) {
    if (process.rank == 0) return;
    window.post(Group({0}));
    window.wait(process);
  };
  EXPECT_EQ(run(2, post), "rank 1 waits for rank 0 to complete its epoch on window \"grid\"\n");
}

}  // namespace
}  // namespace plait::rma
