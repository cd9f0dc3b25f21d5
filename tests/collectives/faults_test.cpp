// A call that fails on one rank, at any step, ends on all and leaves nothing behind.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <climits>

#include "collectives/construction.hpp"
#include "collectives/operations.hpp"
#include "tests/collectives/sweep.hpp"

namespace plait::coll {
namespace {

sim::Scenario seven_on_three_hosts() { return on_hosts({0, 0, 1, 0, 1, 2, 2}); }

class EachCollective : public testing::TestWithParam<Collective> {
 protected:
  // Enough for a rendezvous, and for several segments and slots.
  static int large_count() {
    const Collective kind = GetParam();
    const bool is_vector =
        kind == Collective::bcast || (kind >= Collective::reduce && kind != Collective::reduce_scatter);
    return is_vector ? 17'000 : 2'000;
  }
};

TEST_P(EachCollective, SurvivesAnyFailedAllocationInEachAlgorithm) {
  int variant = static_cast<int>(GetParam());
  for (const Algorithm algorithm : algorithms_of(GetParam())) {
    SCOPED_TRACE(name_of(algorithm));
    Sweep plan{on_hosts(is_shared(algorithm) ? std::vector{0, 0, 0, 0} : std::vector{0, 0, 1, 0, 1})};
    plan.scenario.settings.algorithms = {fmt::format("{}={}", name_of(GetParam()), name_of(algorithm))};
    int failed_runs = 0;
    // A leader or the root, and one that is neither.
    for (const int victim : {variant / 2 % 2, 3}) {
      ++variant;
      plan.victim = victim;
      plan.scenario.seed = variant;
      plan.form = algorithm == Algorithm::hierarchical ? Form::blocking : Form(variant % 3);
      plan.make_part = parts_of({.collective = GetParam(),
                                 .root = 1,
                                 .in_place = variant % 4 == 0,
                                 .gaps = variant % 2 == 0,
                                 .uneven = variant % 2 == 1});
      failed_runs += sweep(plan);
    }
    EXPECT_GT(failed_runs, 0);
  }
}

TEST_P(EachCollective, SurvivesAnyFailedAllocationWithLargeData) {
  const int kind = static_cast<int>(GetParam());
  for (const sim::Scenario& scenario : {on_hosts({0, 0, 1}), on_hosts({0, 0, 0})}) {
    Sweep plan{scenario, kind % 3};
    plan.scenario.memory.max_frame = plan.scenario.network[0].max_frame = 6'000;
    plan.scenario.direct_copy = kind % 2 == 0;
    plan.make_part = parts_of({.collective = GetParam(), .count = large_count(), .root = 1});
    EXPECT_GT(sweep(plan), 0);
  }
}

TEST_P(EachCollective, EndsEverywhereWhenTheEngineHasNoMemoryEither) {
  const int kind = static_cast<int>(GetParam());
  Sweep plan{on_hosts({0, 0, 1, 1}), kind % 4, Form(kind % 3),
             parts_of({.collective = GetParam(), .root = 1})};
  plan.scenario.checks_each_step = true;
  plan.is_connected = false;
  EXPECT_GT(sweep(plan), 0);
  plan.is_connected = true;
  plan.failures = LONG_MAX;
  EXPECT_GT(sweep(plan), 0);
}

std::vector<Collective> all_but_neighbor() {
  std::vector<Collective> kinds = all_collectives();
  std::erase(kinds, Collective::neighbor);
  return kinds;
}

INSTANTIATE_TEST_SUITE_P(Faults, EachCollective, testing::ValuesIn(all_but_neighbor()),
                         [](const auto& named) { return std::string(name_of(named.param)); });

TEST(Faults, InEachFormBetweenHostsAndUnderTheCheck) {
  for (const bool check : {false, true}) {
    for (const Form form : {Form::blocking, Form::nonblocking, Form::persistent}) {
      Sweep plan{on_hosts({0, 0, 1, 1}), 2, form};
      plan.scenario.settings.check = check;
      plan.make_part =
          parts_of({.collective = Collective::allreduce, .gaps = true, .reducer = Trial::Reducer::own_sum});
      EXPECT_GT(sweep(plan), 0);
    }
  }
}

// One failure keeps a rank out of the area, and the next aborts the call before all have heard of that.
TEST(Faults, WhileAnAreaOpens) {
  for (const int victim : {0, 2}) {
    for (const long failures : {2, 3, 5}) {
      Sweep plan{on_hosts({0, 0, 0, 1}), victim};
      plan.failures = failures;
      plan.make_part = parts_of({.collective = Collective::allreduce, .gaps = true});
      EXPECT_GT(sweep(plan), 0);
    }
  }
}

// The victim starts its calls first, so a later one fails while an earlier one still has the area. Together
// they fill the root's ring, which needs the room of the slot that the victim never reads.
TEST(Faults, OfANonblockingCallThatIsInLine) {
  constexpr int victim = 1;
  sim::Scenario scenario = on_hosts({0, 0, 0});
  scenario.settings.algorithms = {"bcast=shared_slots"};
  const std::array trials{Trial{.collective = Collective::allreduce, .gaps = true},
                          Trial{.collective = Collective::bcast, .count = 1'000, .form = Form::nonblocking},
                          Trial{.collective = Collective::bcast, .count = 3, .root = 2}};
  bool has_struck = true;
  for (long successes = 0; has_struck && !HasFailure(); ++successes) {
    SCOPED_TRACE(successes);
    SimJob job(scenario);
    connect_all(job);
    const SimJob::Comms worlds = job.worlds();
    carry_out(job, worlds, trials[1]);
    std::deque<PartCall> calls;
    for (const int rank : {victim, 0, 2}) {
      for (const int index : {0, 1, 1, 1, 1, 1, 1, 1, 1, 2})
        calls.emplace_back(job, *worlds[rank], trials[index], Form::nonblocking);
    }
    {
      const sim::AllocationFault fault(victim, successes);
      for (PartCall& each : calls) each.call.start();
      job.simulation.settle();
      has_struck = fault.has_struck();
    }
    for (const PartCall& each : calls) {
      ASSERT_TRUE(each.call.has_ended) << "rank " << each.call.rank() << " waits for ever";
      if (!each.call.failure) each.part->verify();
    }
    if (!has_lost_peers(job)) carry_out(job, worlds, trials[1]);
  }
}

TEST(Faults, OnAnIntercommunicator) {
  for (const Collective kind :
       {Collective::barrier, Collective::bcast, Collective::allreduce, Collective::reduce_scatter}) {
    Sweep plan{on_hosts({0, 0, 0, 1, 1}), (static_cast<int>(kind) + 1) % 5};
    plan.make_comms = [](SimJob& job) { return join_sides(job, 2); };
    plan.make_part = parts_of({.collective = kind, .root = 1});
    EXPECT_GT(sweep(plan), 0) << name_of(kind);
  }
}

// Each rank sends its rank both ways round a ring.
class RingExchange final : public Part {
 public:
  explicit RingExchange(const Comm& comm)
      : own_(comm.rank()), expected_{(own_ + comm.size() - 1) % comm.size(), (own_ + 1) % comm.size()} {}

  Task begin(Call& call) override { return neighbor_allgather(call, send_, receive_); }
  void verify() const override {
    if (received_ != expected_) fail("rank {} has {} and {}", own_, received_[0], received_[1]);
  }
  void take_back() override { received_ = expected_ = {-1, -1}; }

 private:
  int own_;
  std::array<int, 2> expected_;
  std::array<int, 2> received_{};
  LayoutPtr integer_ = Layout::of(Element::int32);
  Buffer send_ = integer_->buffer(&own_, 1);
  Blocks receive_{received_.data(), 1, *integer_};
};

TEST(Faults, AmongNeighbors) {
  Sweep plan{seven_on_three_hosts(), 3};
  plan.make_comms = [ring = Topology(Cartesian({{7, true}}))](SimJob& job) {
    SimJob::Comms comms(job.size());
    job.run([&](Call& call) { return create_with_topology(call, ring, &comms[call.comm.rank()]); });
    return comms;
  };
  plan.make_part = [](const Comm& comm, int /*turn*/) { return std::make_unique<RingExchange>(comm); };
  EXPECT_GT(sweep(plan), 0);
}

TEST(Faults, AnOperationThatThrowsFailsThoseWhoDependOnIt) {
  for (const Collective kind :
       {Collective::reduce, Collective::allreduce, Collective::reduce_scatter, Collective::scan}) {
    for (const Form form : {Form::blocking, Form::nonblocking, Form::persistent}) {
      SimJob job(seven_on_three_hosts());
      const Trial trial{
          .collective = kind, .root = 2, .reducer = Trial::Reducer::own_sum, .throwing_rank = 2};
      Rounds rounds(job, job.worlds(), form, parts_of(trial));
      rounds.play();
      ASSERT_TRUE(rounds.first_outcome(2)) << name_of(kind);
      EXPECT_STREQ(rounds.first_outcome(2)->what(), "the operation threw");
      EXPECT_EQ(rounds.failures_in(1) + rounds.failures_in(2), 0);
    }
  }
}

TEST(Faults, TheOthersAreToldWhereAndWhy) {
  SimJob job(seven_on_three_hosts());
  const SimJob::Outcomes outcomes = job.try_run(job.worlds(), fail_on_rank_1);
  for (int rank = 0; rank < job.size(); ++rank) {
    ASSERT_TRUE(outcomes[rank]);
    EXPECT_EQ(outcomes[rank]->error_class(), rank == 1 ? ErrorClass::no_mem : ErrorClass::other);
    if (rank == 1) continue;
    EXPECT_THAT(outcomes[rank]->what(), testing::HasSubstr("rank 1 on host0: this process is out of memory"));
  }
}

TEST(Faults, ARankThatDeclinesKeepsItsTurn) {
  SimJob job(seven_on_three_hosts());
  carry_out(job, job.worlds(), {.collective = Collective::allreduce});
  SimJob::Comms others = job.worlds();
  job.collectives(1).decline(*std::exchange(others[1], {}), Form::blocking, Fault::out_of_memory());
  const SimJob::Outcomes outcomes = job.try_run(others, barrier);
  EXPECT_EQ(std::ranges::count_if(outcomes, &std::optional<Error>::has_value), 6);
  carry_out(job, job.worlds(), {.collective = Collective::allreduce});
}

// The root's slots fill its ring, and rank 1 never reads them.
TEST(Faults, LeaveNoSlotOutstanding) {
  for (const int count : {200'000, 400'000}) {
    SimJob job(on_hosts({0, 0, 0}));
    const Trial trial{.collective = Collective::bcast, .count = count};
    job.run(barrier);
    SimJob::Comms others = job.worlds();
    const CommRef late = std::exchange(others[1], {});
    job.simulation.at(job.simulation.now() + 1, [&] {
      job.collectives(1).decline(*late, Form::blocking, Fault::out_of_memory());
      job.simulation.wake(1);
    });
    const std::array parts{part_in(trial, *others[0]), part_in(trial, *late), part_in(trial, *others[2])};
    const auto outcomes =
        job.try_run(others, [&](Call& call) { return parts[call.comm.rank()]->begin(call); });
    if (!outcomes[2]) parts[2]->verify();
    carry_out(job, job.worlds(), trial);
  }
}

}  // namespace
}  // namespace plait::coll
