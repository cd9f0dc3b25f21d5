// Making communicators, what they hold, and collectives that depend on their shape.

#include <gtest/gtest.h>

#include <map>
#include <set>

#include "collectives/construction.hpp"
#include "collectives/operations.hpp"
#include "tests/collectives/trial.hpp"

namespace plait::coll {
namespace {

TEST(Contexts, OfDifferentRanksAndJobsNeverMeet) {
  std::map<Context, Context> ranges{{0, ContextSource::self}};  // the first and last of each maker
  const auto add = [&ranges](Context first) {
    return ranges.emplace(first, first + ((ContextSource::capacity - 1) << traffic_bits)).second;
  };
  for (const int rank : {0, 1, 2, (1 << 21) - 1, 1 << 21, (1 << 22) - 1}) {
    ASSERT_TRUE(add(ContextSource(rank, 1 << 22).next()));
    for (const JobName job : {JobName{7, 0}, {7, 1}, {7, 100'000}, {8, 0}})
      ASSERT_TRUE(add(ContextSource(rank, 1 << 22).next_across_jobs({job, rank})));
  }
  Context end = 0;
  for (const auto& [first, last] : ranges) {
    EXPECT_GE(first, end);
    end = last + (1 << traffic_bits);
  }
  EXPECT_LE(end, Context{1} << context_bits);
}

TEST(Contexts, AreRefusedToAJobPastTheLimit) { EXPECT_THROW(ContextSource(0, (1 << 22) + 1), Error); }

TEST(Communicators, WithEqualGroupsShareTheirTablesUntilTheLastIsFreed) {
  SimJob job(placed(7, Placement::scattered));
  const auto shuffled = [&job](int factor) {
    SimJob::Comms comms(job.size());
    job.run(
        [&](Call& call) { return split(call, 0, call.comm.rank() * factor % 7, &comms[call.comm.rank()]); });
    return comms;
  };
  const auto tables_made_for = [&job](const SimJob::Comms& comms, Form form) {
    const std::uint64_t before = job.collectives(0).usage().setups;
    job.run(comms, barrier, form);
    return job.collectives(0).usage().setups - before;
  };
  SimJob::Comms first = shuffled(3);
  EXPECT_EQ(tables_made_for(first, Form::blocking), 2U);  // the roster and its levels
  EXPECT_EQ(tables_made_for(shuffled(3), Form::nonblocking), 0U);
  EXPECT_EQ(tables_made_for(shuffled(2), Form::blocking), 2U);
  EXPECT_EQ(tables_made_for(duplicate_world(job), Form::persistent), 0U);
  first.clear();
  EXPECT_EQ(tables_made_for(shuffled(3), Form::blocking), 2U);
}

TEST(Communicators, SplitByColorInTheOrderOfTheKeys) {
  SimJob job(placed(11, Placement::uneven));
  SimJob::Comms parts(job.size());
  job.run([&](Call& call) {
    const int rank = call.comm.rank();
    return split(call, rank % 3 == 2 ? std::nullopt : std::optional(rank % 3), -rank, &parts[rank]);
  });
  EXPECT_EQ(parts[3]->group().job_ranks(), (std::vector{9, 6, 3, 0}));
  EXPECT_EQ(parts[1]->group().job_ranks(), (std::vector{10, 7, 4, 1}));
  EXPECT_FALSE(parts[2]);
  for (const Collective collective : {Collective::allreduce, Collective::alltoall, Collective::scan}) {
    carry_out(job, parts, {.collective = collective, .reducer = Trial::Reducer::ordered});
  }
}

TEST(Communicators, MergeAnIntercommunicatorWithTheHighSideLast) {
  SimJob job(placed(5, Placement::scattered));
  const SimJob::Comms joined = join_sides(job, 2);
  SimJob::Comms merged(job.size());
  job.run(joined, [&](Call& call) {
    return merge_intercomm(call, call.job().rank() < 2, &merged[call.job().rank()]);
  });
  EXPECT_EQ(merged[0]->group().job_ranks(), (std::vector{2, 3, 4, 0, 1}));
  carry_out(job, merged, {.collective = Collective::gather, .root = 1});
}

// Each rank sends 10 * rank + the block's number. Gives what each received, with -1 for nothing.
std::vector<std::vector<int>> exchange_on(SimJob& job, const SimJob::Comms& comms, int blocks) {
  const LayoutPtr integer = Layout::of(Element::int32);
  std::vector<std::vector<int>> sent(job.size());
  std::vector<std::vector<int>> received(job.size(), std::vector(blocks, -1));
  std::deque<Blocks> arguments;
  job.run(comms, [&](Call& call) {
    const int rank = call.comm.rank();
    for (int block = 0; block < blocks; ++block) sent[rank].push_back(10 * rank + block);
    const Blocks& send = arguments.emplace_back(sent[rank].data(), 1, *integer);
    return neighbor_alltoall(call, send, arguments.emplace_back(received[rank].data(), 1, *integer));
  });
  return received;
}

TEST(Neighbors, OnAGridTellDirectionsApartEvenWhenBothAreOneRank) {
  SimJob job(placed(7, Placement::uneven));
  const Topology grid = Cartesian({{2, true}, {3, false}, {1, true}});
  SimJob::Comms comms(job.size());
  job.run([&](Call& call) { return create_with_topology(call, grid, &comms[call.comm.rank()]); });
  EXPECT_FALSE(comms[6]);
  const auto received = exchange_on(job, comms, 6);
  EXPECT_EQ(received[0], (std::vector{31, 30, -1, 12, 5, 4}));
  EXPECT_EQ(received[4], (std::vector{11, 10, 33, 52, 45, 44}));
}

TEST(Neighbors, FollowEdgesThatAnotherRankNamed) {
  SimJob job(placed(4, Placement::scattered));
  const std::vector<Edge> edges{{0, 1, 1}, {2, 1, 1}, {0, 2, 1}};
  const std::vector<Edge> none;
  SimJob::Comms comms(job.size());
  job.run([&](Call& call) {
    return create_from_edges(call, call.comm.rank() == 3 ? edges : none, false, &comms[call.comm.rank()]);
  });
  EXPECT_EQ(exchange_on(job, comms, 2),
            (std::vector<std::vector<int>>{{-1, -1}, {0, 20}, {1, -1}, {-1, -1}}));
}

}  // namespace
}  // namespace plait::coll
