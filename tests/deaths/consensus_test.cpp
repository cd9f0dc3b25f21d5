// MPIX_Comm_agree and MPIX_Comm_shrink.
#include <random>

#include "collectives/operations.hpp"
#include "tests/collectives/sim_job.hpp"
#include "tests/deaths/deaths.hpp"

namespace plait::test {
namespace {

using coll::SimJob;
using Agreements = std::vector<std::shared_ptr<const coll::Agreement>>;

// Each rank clears a bit of its own.
int vote_of(int rank) { return ~(1 << rank % 31); }

Agreements begin_agreement(SimJob& job, const SimJob::Comms& comms) {
  Agreements agreements(job.size());
  for (const int rank : survivors_in(job.simulation))
    agreements[rank] = job.collectives(rank).consensus().begin(*comms[rank], vote_of(rank), true);
  return agreements;
}

// Gives the ranks that the survivors hold to have failed.
std::set<int> expect_one_outcome(SimJob& job, const SimJob::Comms& comms, const Agreements& agreements) {
  std::set<std::tuple<std::array<int, 2>, Context, std::set<int>, bool>> outcomes;
  for (const int rank : survivors_in(job.simulation)) {
    const coll::Agreement& agreement = *agreements[rank];
    if (!agreement.is_decided()) {
      ADD_FAILURE() << "rank " << rank << " waits for ever";
      return {};
    }
    const Group known = job.collectives(rank).acknowledgments().failed_in(*comms[rank]);
    std::set<int> failed;
    for (const auto& failure : agreement.outcome->failures) {
      failed.insert(agreement.members.peer_at(failure.place));
      EXPECT_TRUE(known.contains(agreement.members.peer_at(failure.place)));
    }
    for (const int voter : comms[rank]->peers().job_ranks()) {
      EXPECT_TRUE(failed.contains(voter) || (agreement.flag() & ~vote_of(voter)) == 0)
          << "the vote of rank " << voter << " is missing";
    }
    outcomes.emplace(agreement.outcome->flags, agreement.outcome->new_context, failed,
                     bool(agreement.unacknowledged_failure(job.simulation.engine(rank))));
  }
  EXPECT_EQ(outcomes.size(), 1) << "the survivors disagree";
  return std::get<std::set<int>>(*outcomes.begin());
}

// Two agreements overlap. Each rank frees the communicator the moment that it has both outcomes.
int play_agreements(const sim::Scenario& scenario, int first_side, const Killings& killings) {
  SimJob job(scenario);
  SimJob::Comms comms = first_side == 0 ? duplicate_world(job) : join_sides(job, first_side);
  SimJob::Comms likenesses;
  for (int rank = 0; rank < job.size(); ++rank)
    likenesses.push_back(job.collectives(rank).communicators().make_like(*comms[rank]));
  arrange(job.simulation, killings);
  const std::array agreements{begin_agreement(job, comms), begin_agreement(job, comms)};
  job.simulation.run_until([&] {
    for (const int rank : survivors_in(job.simulation)) {
      if (!comms[rank] || !agreements[1][rank]->is_decided()) continue;
      comms[rank] = {};
      job.simulation.wake(rank);
    }
    return false;
  });
  const int deaths = spare_the_rest(job.simulation, killings);
  for (const Agreements& each : agreements) {
    for (const int failed : expect_one_outcome(job, likenesses, each))
      EXPECT_TRUE(job.simulation.is_dead(failed));
  }
  for (const int rank : survivors_in(job.simulation)) {
    EXPECT_LE(job.collectives(rank).consensus().ledgers(), deaths == 0 ? 0 : 1);
    EXPECT_FALSE(job.simulation.engine(rank).has_background_work());
  }
  return deaths;
}

Play agreements_on(const std::vector<int>& hosts, int first_side = 0) {
  return [=](const Killings& killings) {
    const std::uint64_t seed = killings.front().steps * 100 + killings.back().steps + 1;
    return play_agreements(tolerant(hosts, seed), first_side, killings);
  };
}

// Rank 0 is the root, 1 is its child, and 5 and 6 are those of 1.
std::vector<int> three_levels() { return {0, 1, 0, 2, 1, 2, 0}; }

TEST(Consensus, OutlivesOneDeathAtEachStep) {
  for (int victim = 0; victim < 7; ++victim)
    EXPECT_GT(kill_at_each_step(victim, agreements_on(three_levels())), 0);
  for (int victim = 0; victim < 2; ++victim) EXPECT_GT(kill_at_each_step(victim, agreements_on({0, 0})), 0);
}

TEST(Consensus, OutlivesTwoDeathsAtEachPairOfSteps) {
  for (const auto& [first, second] : {std::pair(0, 1), {1, 0}, {0, 2}, {1, 5}})
    kill_two_at_each_step(first, second, agreements_on(three_levels()), 4);
}

TEST(Consensus, OutlivesDeathsOnAnIntercommunicator) {
  for (const int victim : {0, 3}) EXPECT_GT(kill_at_each_step(victim, agreements_on(three_levels(), 3)), 0);
  kill_two_at_each_step(0, 1, agreements_on(three_levels(), 2), 7);
}

TEST(Consensus, OutlivesManyDeathsInADeepTree) {
  std::mt19937 random(1);
  for (int round = 0; round < (tries_every_death() ? 2000 : 10) && !HasFailure(); ++round) {
    Killings killings;
    for (const int rank : {0, 1, 2, 5, 6, 21}) killings.push_back({rank, long(random() % 40)});
    play_traced(agreements_on(sim::Scenario::blocked(26, 1).hosts), killings);
  }
}

TEST(Consensus, CostsARankFewConnections) {
  SimJob job(tolerant(sim::Scenario::blocked(100, 10).hosts));
  const Agreements agreements = begin_agreement(job, job.worlds());
  job.simulation.settle();
  EXPECT_THAT(expect_one_outcome(job, job.worlds(), agreements), testing::IsEmpty());
  for (int rank = 0; rank < job.size(); ++rank)
    EXPECT_LE(job.simulation.engine(rank).peers().known().size(), 5);
}

TEST(Consensus, CarriesMoreFailuresThanAFrameHolds) {
  SimJob job(tolerant(sim::Scenario::blocked(134, 67).hosts));
  for (int rank = 0; rank < 130; ++rank) job.simulation.kill(rank);
  const Agreements agreements = begin_agreement(job, job.worlds());
  job.simulation.settle();
  EXPECT_EQ(expect_one_outcome(job, job.worlds(), agreements).size(), 130);
}

TEST(Consensus, ReportsAFailureUntilEveryRankHasAcknowledgedIt) {
  SimJob job(tolerant(three_levels()));
  const SimJob::Comms worlds = job.worlds();
  job.simulation.kill(1);
  job.simulation.settle();
  for (const int rank : survivors_in(job.simulation)) {
    EXPECT_EQ(job.collectives(rank).acknowledgments().acknowledge(*worlds[rank], 7), 1);
    const Agreements agreements = begin_agreement(job, worlds);
    job.simulation.settle();
    EXPECT_EQ(expect_one_outcome(job, worlds, agreements), std::set{1});
    EXPECT_EQ(bool(agreements[0]->unacknowledged_failure(job.simulation.engine(0))), rank != 6);
  }
}

TEST(Consensus, GivesEachSideTheFlagOfTheOther) {
  SimJob job(tolerant({0, 0, 1}));
  const Agreements agreements = begin_agreement(job, join_sides(job, 1));
  job.simulation.settle();
  EXPECT_EQ(agreements[0]->flag(), vote_of(1) & vote_of(2));
  EXPECT_EQ(agreements[2]->flag(), vote_of(0));
}

// Each has the other job's ranks under other numbers, and rank 1 has its own job's under two.
TEST(Consensus, ShrinksACommunicatorOfJoinedJobs) {
  sim::Scenario scenario = tolerant({0, 1, 1, 2, 2});
  scenario.job_sizes = {2, 3};
  SimJob job(scenario);
  job.simulation.kill(0);
  job.simulation.settle();
  job.simulation.join_jobs();
  job.simulation.kill(3);
  SimJob::Comms merged(job.size());
  for (const int rank : survivors_in(job.simulation)) {
    const Domain& domain =
        job.simulation.engine(rank).peers().domain_of(scenario.job_sizes[rank < 2 ? 0 : 1]);
    std::vector<int> peers(job.size());
    for (int member = 0; member < job.size(); ++member) peers[member] = domain.peer_of(member);
    merged[rank] = job.collectives(rank).communicators().make(Group(peers));
    merged[rank]->set_context(800);
  }
  const Agreements agreements = begin_agreement(job, merged);
  job.simulation.settle();
  for (int place = 0; const int rank : survivors_in(job.simulation)) {
    ASSERT_TRUE(agreements[rank]->is_decided());
    const CommRef shrunk = agreements[rank]->shrink(*merged[rank], job.collectives(rank).communicators());
    EXPECT_EQ(std::pair(shrunk->rank(), shrunk->size()), std::pair(place++, 3));
  }
}

// Without mpirun's news, each side of a cut counts the other as failed.
TEST(Consensus, TakesALostLinkForAFailure) {
  for (int lost = 0; lost < 7; ++lost) {
    sim::Scenario scenario = tolerant(sim::Scenario::blocked(7, 1).hosts);
    scenario.survives_deaths = false;
    scenario.settings.reconnect_timeout = std::chrono::seconds(1);
    SimJob job(scenario);
    const SimJob::Comms worlds = job.worlds();
    begin_agreement(job, worlds);
    job.simulation.settle();
    job.simulation.cut(lost, 0, 1e-3);
    const Agreements agreements = begin_agreement(job, worlds);
    job.simulation.settle();
    for (int rank = 0; rank < job.size(); ++rank) {
      ASSERT_TRUE(agreements[rank]->is_decided()) << rank << " without " << lost;
      EXPECT_EQ(agreements[rank]->shrink(*worlds[rank], job.collectives(rank).communicators())->size(),
                rank == lost ? 1 : 6);
    }
  }
}

// A rank that has to give a link up ends itself.
TEST(Consensus, EndsWhicheverAllocationFails) {
  bool has_struck = true;
  for (long successes = 0; has_struck && !HasFailure(); successes += stride_of(1)) {
    SCOPED_TRACE(successes);
    SimJob job(tolerant(three_levels()));
    const SimJob::Comms worlds = job.worlds();
    job.simulation.kill(0, 3);
    const Agreements agreements = begin_agreement(job, worlds);
    {
      const sim::AllocationFault fault(1, successes);
      job.simulation.settle();
      has_struck = fault.has_struck();
    }
    expect_one_outcome(job, worlds, agreements);
  }
}

}  // namespace
}  // namespace plait::test
