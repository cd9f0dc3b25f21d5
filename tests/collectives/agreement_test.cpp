// Ranks that disagree: PLAIT_CHECK=1 names them, and without it none gets a wrong result in silence.

#include <gtest/gtest.h>

#include "collectives/operations.hpp"
#include "tests/collectives/trial.hpp"

namespace plait::coll {
namespace {

// Of 6 ranks, one may differ from the others.
class Disagreement : public testing::Test {
 protected:
  static constexpr int odd_rank = 4;

  struct Arguments {
    Collective collective = Collective::reduce;
    int root = 0;
    Operator op = Operator::sum;
    Count count = 4;
  };

  SimJob::Outcomes run(SimJob& job, const Arguments& usual, const Arguments& odd,
                       Form form = Form::blocking) {
    std::vector<std::vector<int>> data(job.size(), std::vector<int>(std::max(usual.count, odd.count)));
    std::vector<Reduction> reductions(job.size());
    std::vector<Buffer> buffers(job.size());
    const auto body = [&](Call& call) {
      const int rank = call.comm.rank();
      const Arguments& own = rank == odd_rank ? odd : usual;
      reductions[rank] = {data[rank].data(), data[rank].data(), own.count, integer_.get(), Operation(own.op)};
      buffers[rank] = integer_->buffer(data[rank].data(), own.count);
      if (own.collective == Collective::bcast) return bcast(call, buffers[rank], own.root);
      if (own.collective == Collective::reduce) return reduce(call, reductions[rank], own.root);
      return allreduce(call, reductions[rank]);
    };
    return job.try_run(job.worlds(), body, form);
  }

  void expect_caught(const Arguments& odd, ErrorClass error_class, const std::string& message) {
    sim::Scenario scenario = sim::Scenario::blocked(6, 4);
    scenario.settings.check = true;
    SimJob job(scenario);
    for (const std::optional<Error>& failure : run(job, {}, odd)) {
      ASSERT_TRUE(failure);
      EXPECT_EQ(failure->error_class(), error_class);
      EXPECT_EQ(failure->what(), "the ranks disagree on " + message);
    }
    for (const std::optional<Error>& failure : run(job, {}, odd, Form::nonblocking)) {
      EXPECT_TRUE(failure && failure->error_class() == error_class);
    }
    carry_out(job, job.worlds(), {.collective = Collective::allreduce});  // the communicator still works
  }

 private:
  LayoutPtr integer_ = Layout::of(Element::int32);
};

TEST_F(Disagreement, OnTheCollectiveIsCaught) {
  expect_caught({.collective = Collective::bcast}, ErrorClass::other,
                "which collective to call: reduce on ranks 0-3,5; bcast on rank 4");
}

TEST_F(Disagreement, OnTheRootIsCaught) {
  expect_caught({.root = 2}, ErrorClass::root, "the root: root 0 on ranks 0-3,5; root 2 on rank 4");
}

TEST_F(Disagreement, OnTheOperationIsCaught) {
  expect_caught({.op = Operator::max}, ErrorClass::op,
                "the reduction: MPI_SUM on ranks 0-3,5; MPI_MAX on rank 4");
}

TEST_F(Disagreement, OnTheSizeIsCaught) {
  expect_caught({.count = 5}, ErrorClass::count,
                "the size of the data: 16 bytes on ranks 0-3,5; 20 bytes on rank 4");
  expect_caught({.count = 0}, ErrorClass::count,
                "the size of the data: 16 bytes on ranks 0-3,5; 0 bytes on rank 4");
}

TEST_F(Disagreement, OnASmallSizeFailsEveryRankThatDependsOnItWithoutTheCheck) {
  for (const int per_host : {1, 4, 6}) {
    SimJob job(sim::Scenario::blocked(6, per_host));
    for (const auto& failure :
         run(job, {Collective::allreduce}, {.collective = Collective::allreduce, .count = 20})) {
      EXPECT_TRUE(failure) << per_host << " ranks a host";
    }
    const SimJob::Outcomes outcomes =
        run(job, {Collective::bcast}, {.collective = Collective::bcast, .count = 2});
    ASSERT_TRUE(outcomes[odd_rank]);
    EXPECT_EQ(outcomes[odd_rank]->error_class(), ErrorClass::truncate);
    carry_out(job, job.worlds(), {.collective = Collective::allreduce});
  }
}

TEST_F(Disagreement, OnWhetherACallFitsTheSmallAreaIsCaught) {
  sim::Scenario scenario = sim::Scenario::blocked(6, 6);
  scenario.settings.algorithms = {"bcast=shared_slots"};
  SimJob job(scenario);
  run(job, {Collective::bcast}, {Collective::bcast}, Form::nonblocking);
  const SimJob::Outcomes outcomes =
      run(job, {Collective::bcast}, {.collective = Collective::bcast, .count = 9'000}, Form::nonblocking);
  ASSERT_TRUE(outcomes[odd_rank]);
  EXPECT_EQ(outcomes[odd_rank]->error_class(), ErrorClass::count);
  carry_out(job, job.worlds(), {.collective = Collective::bcast, .form = Form::nonblocking});
}

TEST_F(Disagreement, OnWhichAreaToOpenOpensNone) {
  sim::Scenario scenario = sim::Scenario::blocked(6, 6);
  scenario.settings.algorithms = {"bcast=shared_slots", "bcast=linear"};
  SimJob job(scenario);
  const SimJob::Outcomes outcomes =
      run(job, {Collective::bcast}, {.collective = Collective::bcast, .count = 9'000}, Form::nonblocking);
  ASSERT_TRUE(outcomes[odd_rank]);
  EXPECT_EQ(outcomes[odd_rank]->error_class(), ErrorClass::count);
  EXPECT_EQ(job.simulation.shared_bytes(), 0U);
}

}  // namespace
}  // namespace plait::coll
