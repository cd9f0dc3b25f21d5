// Tags and steps serve again after their counts have wrapped.

#include <gtest/gtest.h>

#include "collectives/operations.hpp"
#include "tests/collectives/sweep.hpp"

namespace plait::coll {
namespace {

void set_counts(SimJob& job, const CollectiveCounts& counts) {
  for (const CommRef& world : job.worlds()) world->collectives_made = counts;
}

TEST(Tags, ThatWereRevokedServeAgainAfterALap) {
  for (const auto& [form, lap] : {std::pair{Form::blocking, 1ULL << 25}, {Form::nonblocking, 1ULL << 30}}) {
    SimJob job(on_hosts({0, 1, 2}));
    connect_all(job);
    ASSERT_TRUE(job.try_run(job.worlds(), fail_on_rank_1, form)[0]);
    for (std::uint64_t count = lap / 4; count <= lap; count += lap / 4) {
      set_counts(job, {count, count, 0});
      job.run(barrier, form);
    }
  }
}

TEST(Tags, OfALatePersistentRequestStayRevoked) {
  SimJob job(on_hosts({0, 1, 2}));
  connect_all(job);
  set_counts(job, {.persistent = requests_with_rings});
  {
    Rounds rounds(job, job.worlds(), Form::persistent, parts_of({.collective = Collective::allreduce}));
    rounds.play_with_fault(1, 0, 1);
    EXPECT_EQ(rounds.failures_in(2), 3);
  }
  carry_out(job, job.worlds(), {.collective = Collective::allreduce, .form = Form::persistent});
}

TEST(SharedAreas, AreOpenedAnewWhenTheirStepsRunOut) {
  for (const Form form : {Form::blocking, Form::nonblocking}) {
    sim::Scenario scenario = on_hosts({0, 0, 0});
    scenario.settings.algorithms = {"bcast=shared_slots"};
    SimJob job(scenario);
    set_counts(job, {.blocking = (1ULL << 32) - 2, .nonblocking = (1ULL << 32) - 2});
    Rounds rounds(job, job.worlds(), form, parts_of({.collective = Collective::bcast, .count = 5'000}));
    rounds.play();
    EXPECT_EQ(rounds.failures_in(0) + rounds.failures_in(1) + rounds.failures_in(2), 0);
    EXPECT_EQ(job.runs(Collective::bcast, Algorithm::shared_slots), 3U);
    EXPECT_EQ(job.collectives(0).usage().setups, 3U);  // the roster, and two areas
  }
}

}  // namespace
}  // namespace plait::coll
