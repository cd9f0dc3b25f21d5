// What the profile concludes from given numbers, and the hang report from given answers.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "base/codec.hpp"
#include "insight/amounts.hpp"
#include "insight/findings.hpp"
#include "launcher/stack_report.hpp"

namespace plait::insight {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre, testing::HasSubstr, testing::IsEmpty, testing::Not, testing::StartsWith;

std::vector<RankProfile> busy_job(int size) {
  std::vector<RankProfile> job(size, {.host = "h", .run_time = 10s});
  for (int rank = 0; rank < size; ++rank) job[rank].rank = rank;
  return job;
}

void let_wait(RankProfile& rank, int peer, Duration time) {
  rank.calls.push_back({"MPI_Allreduce", 1, 8, {time, time}});
  rank.waits.push_back({peer, time});
}

TEST(Amounts, HaveThreeDigits) {
  EXPECT_EQ(time_text(0s), "0");
  EXPECT_EQ(time_text(999600ns), "1.00 ms");
  EXPECT_EQ(time_text(3600s), "3600 s");
  EXPECT_EQ(bytes_text(8), "8 B");
  EXPECT_EQ(bytes_text(41943040), "41.9 MB");
}

TEST(Findings, TheLateRankIsNotTheRootThatPassesTheDelayOn) {
  auto job = busy_job(5);
  let_wait(job[0], 4, 3s);
  for (const int leaf : {1, 2, 3}) let_wait(job[leaf], 0, 3100ms);
  EXPECT_EQ(most_awaited(job), "rank 4 on h; rank 0 waited 3.00 s for it");
  EXPECT_THAT(findings(job),
              ElementsAre(StartsWith("rank 4 on h is late: it spent 3.00 s more outside MPI")));
}

TEST(Findings, AWaitForAnySourceBlamesOnlyAWorkerThatStandsOut) {
  auto job = busy_job(4);
  let_wait(job[0], -1, 9s);
  EXPECT_THAT(findings(job), IsEmpty());
  for (const int worker : {1, 3}) let_wait(job[worker], 0, 4s);
  EXPECT_EQ(most_awaited(job), "rank 2 on h; rank 0 waited 4.00 s for it");
  EXPECT_THAT(findings(job), ElementsAre(StartsWith("rank 2 on h is late")));
}

TEST(Findings, ARankThatEndsLastIsLate) {
  auto job = busy_job(2);
  job[1].run_time = 20s;
  add_waits_in_finalize(job);
  EXPECT_THAT(format_profile(job), testing::ContainsRegex("MPI_Finalize +2 +0 +5.00 s +25% +5.00 s"));
  EXPECT_THAT(findings(job), ElementsAre(StartsWith("rank 1 on h is late: it spent 10.0 s more")));
}

TEST(Findings, NeedNumbersThatSupportThem) {
  auto job = busy_job(3);
  let_wait(job[0], 1, 3s);  // taking turns
  let_wait(job[1], 0, 3s);
  job[0].waits.push_back({2, 900ms});
  job[0].packed_bytes = 1'000'000;
  job[0].deepest_unexpected = 9'999;
  job[0].without_core = 2s;
  job[0].rails = {{"tcp a", 0, 1'000'000}, {"tcp b", 10'000'000, 100'000'000}};
  EXPECT_THAT(findings(job), IsEmpty());
}

TEST(Findings, NameRailsAndCores) {
  auto job = busy_job(3);
  job[1].without_core = job[2].without_core = 5s;
  job[0].rails = {{"tcp a", 99'000'000, 100'000'000}, {"tcp b", 1'000'000, 100'000'000}};
  EXPECT_THAT(findings(job),
              ElementsAre(StartsWith("ranks 1-2 had to share a core, and waited up to 5.00 s"),
                          StartsWith("the rail tcp b is unused: it carried 1.00 MB of the 100 MB")));
}

TEST(Profile, FitsOneScreenAndLosesNoTime) {
  auto job = busy_job(1000);
  for (RankProfile& rank : job) {
    for (int kind = 0; kind < 50; ++kind) {
      rank.calls.push_back({fmt::format("MPI_Call{}", kind), 2, 1000, {100ms, 50ms, 20ms}});
      rank.algorithms.push_back({"reduce_scatter", fmt::format("recursive_doubling{}", kind), 1});
    }
  }
  const std::string screen = format_profile(job);
  EXPECT_LE(std::count(screen.begin(), screen.end(), '\n'), 16);
  EXPECT_THAT(screen, testing::ContainsRegex("outside MPI +5.00 s +50%"));
  EXPECT_THAT(screen,
              testing::ContainsRegex("43 others +86000 +43.0 MB +4.30 s +43% +2.15 s +860 ms +1.29 s"));
}

TEST(Profile, ThreadsShareOutTheTimeInMpi) {
  auto job = busy_job(1);
  job[0].calls = {{"MPI_Recv", 3, 0, {18s}}, {"MPI_Send", 1, 0, {6s}}};
  job[0].overlap = 16s;
  EXPECT_THAT(format_profile(job),
              testing::ContainsRegex(
                  "outside MPI +2.00 s +20%.*MPI_Recv +3 +0 +18.0 s +60%.*MPI_Send +1 +0 +6.00 s +20%"));
}

TEST(Stacks, OfAThousandRanksFitAScreenAndShowTheOddOne) {
  std::vector<RankReport> reports(1000);
  for (int rank = 0; rank < 1000; ++rank) {
    const Stack stack = {"MPI_Recv", fmt::format("step at a.c:{}", rank % 37),
                         fmt::format("main at a.c:{}", rank % 30)};
    reports[rank] = {.host = fmt::format("node{}", rank / 50),
                     .stacks = {4000 + rank % 50, {stack, {"idle"}}}};
  }
  reports[507].stacks.threads[0] = {"read", "main at a.c:99"};
  const std::string text = format_stacks(reports);
  EXPECT_LE(std::ranges::count(text, '\n'), 64) << text;
  EXPECT_THAT(text, HasSubstr("  rank 507, process 4007 on node10:\n    main at a.c:99\n    read\n"));
  EXPECT_THAT(text, HasSubstr("in their other threads:\n  ranks 0-999:\n    idle\n"));
  EXPECT_THAT(text, HasSubstr("ranks 950-999 on node19: 4000-4049\n"));
}

TEST(Stacks, NameARankOnceForAllItsThreads) {
  const std::vector<RankReport> reports = {
      {.host = "h", .stacks = {40, {{"main"}, {"read", "work"}, {"write", "work"}}}}};
  EXPECT_THAT(format_stacks(reports),
              HasSubstr("threads:\n  rank 0, process 40 on h:\n    work\n"
                        "    some threads:\n      read\n    some threads:\n      write\n"));
}

RankReport receiving_from(int peer, int tag = 0, double seconds = 1) {
  const Wait wait{
      "MPI_Recv", seconds, true, {}, {{.peer = peer, .tag = tag, .comm = "C", .peer_in_comm = peer}}};
  return {"h", false, Decoder(to_bytes(WaitReport{wait})).next<WaitReport>()};
}

TEST(HangReport, FoldsALargeRingAndShortensItsCycle) {
  std::vector<RankReport> reports(5000);
  for (int rank = 0; rank < 5000; ++rank) reports[rank] = receiving_from((rank + 4999) % 5000);
  EXPECT_EQ(format_hang_report(reports, true),
            "  ranks 0-4999: MPI_Recv waits for a message from rank-1 with tag 0 on C\n"
            "  wait cycle: rank 0 -> 4999 -> 4998 -> 4997 -> 4996 -> 4995 -> 4994 -> 4993 -> 4992 -> 4991 -> "
            "4990 -> 4989 -> 4988 more -> 0\n");
}

TEST(HangReport, ACycleLeavesOutTheRanksThatLeadToIt) {
  const std::vector reports{receiving_from(1), receiving_from(2), receiving_from(1)};
  EXPECT_THAT(format_hang_report(reports, true), HasSubstr("wait cycle: rank 1 -> 2 -> 1\n"));
}

TEST(HangReport, BriefWaitsAndAlternativesMakeNoCycle) {
  std::vector reports{receiving_from(1), receiving_from(0, 0, 0.001)};
  EXPECT_THAT(format_hang_report(reports, true), Not(HasSubstr("cycle")));
  reports[1] = receiving_from(0);
  reports[1].answer->front().needs_all = false;
  EXPECT_THAT(format_hang_report(reports, true), Not(HasSubstr("cycle")));
}

TEST(HangReport, UnlikeRanksDoNotHideASilentOne) {
  std::vector<RankReport> reports(101, {"far"});
  for (int rank = 0; rank < 100; ++rank) reports[rank] = receiving_from(100, rank);
  EXPECT_THAT(
      format_hang_report(reports, true),
      HasSubstr("  rank 100 on far: outside MPI\n  and 76 more ranks, which wait for other things\n"));
}

}  // namespace
}  // namespace plait::insight
