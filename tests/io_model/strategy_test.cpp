// Which way the data takes, and what the keeper does.
#include <gmock/gmock.h>
#include <linux/magic.h>

#include <numeric>

#include "io/coverage.hpp"
#include "io/domains.hpp"
#include "io/management.hpp"
#include "tests/io_model/sim_file.hpp"

namespace plait::io {
namespace {

class FourRanks : public testing::Test {
 protected:
  FourRanks() { disk.is_capricious = false; }

  void run(const std::function<void(SimFile&, int rank)>& body, const Mode& mode = SimFile::read_and_write) {
    ASSERT_EQ(job.run([&](rma::SimProcess& process) {
      SimFile file(process, disk, mode);
      body(file, process.rank);
      file.run(close);
    }),
              "");
  }

  static void move(SimFile& file, const AccessForm& form, std::vector<std::byte>& data) {
    EXPECT_EQ(file.access(form, 0, Buffer::dense(data.data(), data.size())), std::ssize(data));
  }

  // Blocks of `block` bytes, one in each `period`.
  static void view_blocks(SimFile& file, Count start, Count block, Count period) {
    const LayoutPtr byte = Layout::of(Element::byte);
    file->set_view(View(start, *byte, *Layout::resized(*Layout::contiguous(block, *byte), 0, period)));
  }

  void write_blocks_together(SimFile& file, Count start, Count block, Count period, Count blocks) {
    view_blocks(file, start, block, period);
    std::vector<std::byte> data(block * blocks);
    move(file, {Direction::write, Pointer::none, true}, data);
  }

  SimDisk disk{1};
  rma::SimJob job{sim::Scenario::blocked(4, 2)};
};

TEST_F(FourRanks, WriteSmallInterleavedBlocksWithOneCallForEachWindow) {
  run([&](SimFile& file, int rank) {
    file->hints.buffer_bytes = 2 * 4096;
    write_blocks_together(file, 16L * rank, 16, 64, 1024);
  });
  EXPECT_EQ(disk.writes, 16);
  EXPECT_EQ(disk.reads, 0);
}

TEST_F(FourRanks, ExchangeNothingWhereTheyDoNotInterleave) {
  run([&](SimFile& file, int rank) { write_blocks_together(file, rank * (1L << 20), 1024, 2048, 256); });
  EXPECT_LT(job.simulation.network_bytes(), 16U << 10);
}

TEST_F(FourRanks, SkipTheWindowsThatHoldNothing) {
  run([&](SimFile& file, int rank) {
    file->hints.buffer_bytes = 16;
    write_blocks_together(file, 2L * rank, 2, 1 << 20, 8);
  });
  EXPECT_EQ(disk.writes, 8);
  EXPECT_LT(job.simulation.network_bytes(), 32U << 10);
}

TEST_F(FourRanks, WriteShortBlocksAloneThroughAMapping) {
  run([&](SimFile& file, int rank) {
    std::vector<std::byte> data(8L * 2048);
    view_blocks(file, 8L * rank, 8, 64);
    move(file, {Direction::write, Pointer::none, false}, data);
  });
  EXPECT_EQ(disk.scatters, 4 * 2);
  EXPECT_EQ(disk.writes, 4);
  EXPECT_EQ(disk.reads, 0);
}

TEST_F(FourRanks, MapNoPagesThatTheyWouldOnlyReadToOverwrite) {
  disk.contents.resize(1 << 20);
  disk.has_pages_cached = false;
  run([&](SimFile& file, int rank) {
    std::vector<std::byte> data(4096L * 40);
    view_blocks(file, 4096L * rank, 4096, 4096L * 4);
    move(file, {Direction::write, Pointer::none, false}, data);
  });
  EXPECT_EQ(disk.scatters, 0);
  EXPECT_EQ(disk.writes, 4 * 40);
}

TEST_F(FourRanks, ReadCloseBlocksWithTheirGapsAndFarOnesWithout) {
  disk.contents.resize(1 << 20);
  run([&](SimFile& file, int rank) {
    std::vector<std::byte> data(80);
    view_blocks(file, 0, 8, rank == 0 ? 16 : 100'000);
    if (rank < 2) move(file, {Direction::read, Pointer::none, false}, data);
  });
  EXPECT_EQ(disk.reads, 1 + 10);
}

TEST_F(FourRanks, SpreadTheirAggregatorsOverHostsAndFitThemToStripes) {
  run([](SimFile& file, int /*rank*/) {
    File& core = *file.operator->();
    EXPECT_EQ(rank_of_aggregator(core, 1), 2);
    EXPECT_EQ(Domains::of(core, {.aggregators = 9}).aggregators, 4);
    EXPECT_EQ(Domains::of(core, {.aggregators_per_host = 1}).aggregators, 2);
    EXPECT_EQ(Domains::of(core, {.stripes = 3}).aggregators, 3);
    const Domains domains = Domains::of(core, {.buffer_bytes = 80, .stripe_bytes = 100});
    EXPECT_EQ(domains.owner_of(599), 1);
    EXPECT_EQ(domains.window_at(599).lower, 580);
    EXPECT_EQ(domains.window_at(599).upper, 600);
  });
}

TEST_F(FourRanks, BypassTheCacheOfNfsToWrite) {
  disk.type = NFS_SUPER_MAGIC;
  run([](SimFile& /*file*/, int /*rank*/) {});
  EXPECT_EQ(disk.direct_descriptors, 4);
}

TEST_F(FourRanks, UseTheCacheOfNfsToRead) {
  disk.type = NFS_SUPER_MAGIC;
  run([](SimFile& /*file*/, int /*rank*/) {}, {.reads = true});
  EXPECT_EQ(disk.direct_descriptors, 0);
}

TEST_F(FourRanks, PreallocateWithZerosWhereTheFileSystemCannot) {
  disk.contents.assign(10, std::byte{7});
  std::vector<std::byte> expected = disk.contents;
  expected.resize(1'200'000);
  run([](SimFile& file, int /*rank*/) {
    file.run(preallocate, 1'200'000);
    file.run(preallocate, 5);
  });
  EXPECT_TRUE(disk.contents == expected);
  EXPECT_EQ(disk.writes, 5);
  EXPECT_EQ(disk.reads, 0);
}

TEST_F(FourRanks, PreallocateTheHolesOfAFileToo) {
  disk.contents.assign(1000, std::byte{7});
  disk.has_holes = true;
  run([](SimFile& file, int /*rank*/) { file.run(preallocate, 1000); });
  EXPECT_THAT(disk.contents, testing::Each(std::byte{7}));
  EXPECT_EQ(disk.writes, 1);
}

TEST_F(FourRanks, NeverMixTheirWritesInAtomicMode) {
  thread_local rma::SimProcess* caller = nullptr;
  disk.during_transfer = [] { caller->compute(1e-4); };
  run([&](SimFile& file, int rank) {
    caller = &job.processes[rank];
    file.run(set_atomicity, true);
    view_blocks(file, 0, 1, 2);
    std::vector<std::byte> data(20);
    for (int round = 0; round < 5; ++round) {
      std::ranges::fill(data, std::byte(rank * 5 + round));
      move(file, {Direction::write, Pointer::none, round % 2 == 0}, data);
      file->hints.sieve_reads = Wish::disable;
      move(file, {Direction::read, Pointer::none, false}, data);
      EXPECT_THAT(data, testing::Each(data.front()));
    }
  });
}

// Nothing makes a rank wait for the others at a new view.
TEST_F(FourRanks, ShareOnePointerInEachView) {
  run([&](SimFile& file, int rank) {
    std::vector<std::byte> data(1, std::byte(1 << rank));
    for (Count view = 0; view < 3; ++view) {
      ++file->views_asked_for;
      view_blocks(file, 4 * view, 1, 1);
      job.processes[rank].compute(rank * 1e-3);
      move(file, {Direction::write, Pointer::shared, false}, data);
    }
  });
  ASSERT_EQ(disk.contents.size(), 12U);
  for (auto view = disk.contents.begin(); view != disk.contents.end(); view += 4)
    EXPECT_EQ(std::accumulate(view, view + 4, std::byte{0}, std::bit_or()), std::byte{15});
}

TEST(RangeLocks, GrantEachClaimOnceThoseBeforeItThatConflictAreGone) {
  RangeLocks locks;
  std::vector<std::uint64_t> granted;
  const auto note = [&](const RangeLocks::Claim& claim) { granted.push_back(claim.ticket); };
  const auto give_up = [&](std::uint64_t ticket) {
    locks.remove_if([ticket](const auto& claim) { return claim.ticket == ticket; }, note);
  };
  locks.add({0, 1, {0, 10}, false}, note);
  locks.add({0, 2, {5, 15}, false}, note);
  locks.add({0, 3, {9, 20}, true}, note);
  locks.add({0, 4, {19, 30}, false}, note);
  locks.add({0, 5, {30, 40}, true}, note);
  give_up(2);
  EXPECT_THAT(granted, testing::ElementsAre(1, 2, 5));
  give_up(1);
  give_up(3);
  EXPECT_THAT(granted, testing::ElementsAre(1, 2, 5, 3, 4));
}

TEST(Coverage, HasTheBytesOfAnyStridedRuns) {
  std::mt19937_64 random(1);
  for (int trial = 0; trial < 60; ++trial) {
    const Bounds window{1000, 1000 + Count(1 + random() % 150'000)};
    std::vector<char> expected(window.length());
    Coverage coverage;
    coverage.reset(window);
    for (int regions = 0; regions < 2; ++regions) {
      const auto stride = Count(1 + random() % (trial % 2 == 0 ? 16 : 600));
      const Count start = Count(random() % 200) % window.length(), length = 1 + Count(random() % stride);
      const Count count = (window.length() - start) / stride;
      coverage.add(repeated({window.lower + start, length, nullptr}, count, stride));
      for (Count i = 0; i < count; ++i) std::fill_n(expected.begin() + start + i * stride, length, 1);
    }
    std::vector<char> found(window.length());
    for (Region part = coverage.runs_from(window.lower); part.bytes > 0;
         part = coverage.runs_from(part.bounds().upper)) {
      for_each_run(part, [&](Bounds run) {
        std::fill_n(found.begin() + (run.lower - window.lower), run.length(), 1);
        return true;
      });
    }
    ASSERT_TRUE(found == expected) << "trial " << trial;
  }
}

}  // namespace
}  // namespace plait::io
