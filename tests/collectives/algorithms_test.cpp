// Every algorithm of every collective against the naive reference.

#include <gtest/gtest.h>

#include <algorithm>
#include <random>

#include "tests/collectives/trial.hpp"
#include "tests/engine/traffic.hpp"

namespace plait::coll {
namespace {

bool has_root(Collective collective) {
  return collective == Collective::reduce ||
         (collective >= Collective::bcast && collective <= Collective::scatterv);
}

class TrialMaker {
 public:
  Trial make(Collective collective, int count, int root) {
    return {collective,  count, root, Form(pick(3)), pick(2) == 0, pick(3) == 0, Trial::Reducer(pick(3)),
            pick(2) == 0};
  }
  int pick(int choices) { return static_cast<int>(random_() % choices); }

 private:
  std::minstd_rand random_{1};
};

struct Forced {
  Collective collective;
  Algorithm algorithm;
};

std::vector<Forced> all_algorithms() {
  std::vector<Forced> all;
  for (auto kind = Collective::barrier; kind != Collective::neighbor;
       kind = Collective(static_cast<int>(kind) + 1)) {
    for (const Algorithm algorithm : algorithms_of(kind)) all.push_back({kind, algorithm});
  }
  return all;
}

class EachAlgorithm : public testing::TestWithParam<Forced> {
 protected:
  sim::Scenario scenario_for(int ranks) {
    const auto [collective, algorithm] = GetParam();
    auto placement = Placement(maker_.pick(4));
    if (is_shared(algorithm)) placement = Placement::one_host;
    if (algorithm == Algorithm::hierarchical && placement == Placement::one_each)
      placement = Placement::scattered;
    sim::Scenario scenario = placed(ranks, placement);
    scenario.packages_per_host =
        algorithm == Algorithm::hierarchical && placement == Placement::one_host ? 2 : 1 + maker_.pick(2);
    scenario.crowded = maker_.pick(3) == 0;
    scenario.direct_copy = maker_.pick(2) == 0;
    scenario.settings.algorithms = {fmt::format("{}={}", name_of(collective), name_of(algorithm))};
    return scenario;
  }

  // The forced algorithm cannot give way to another on such a trial.
  Trial plain_trial(int count, int root) {
    Trial trial = maker_.make(GetParam().collective, count, root);
    trial.reducer = Trial::Reducer::sum;
    return trial;
  }

  TrialMaker maker_;
};

TEST_P(EachAlgorithm, MeetsTheReferenceOnUpTo33RanksWithEveryRoot) {
  const Collective collective = GetParam().collective;
  for (int ranks = 1; ranks <= 33; ++ranks) {
    // The larger counts vary only the arithmetic, so a sanitizer gets a sample of them.
    const bool is_sampled = test::is_sanitized && ranks > 9;
    if (is_sampled && ranks % 16 > 1) continue;
    SimJob job(scenario_for(ranks));
    for (int root = 0; root < (has_root(collective) ? ranks : 1); root += is_sampled ? 8 : 1) {
      carry_out(job, job.worlds(), plain_trial(1 + maker_.pick(has_root(collective) ? 40 : 8), root));
    }
    if (ranks > 4) {
      ASSERT_GT(job.runs(collective, GetParam().algorithm), 0U) << ranks << " ranks";
    }
    carry_out(job, job.worlds(), maker_.make(collective, 0, ranks - 1));
    Trial trial = maker_.make(collective, 1 + maker_.pick(3), ranks / 2);
    trial.reducer = ranks % 3 == 0 ? Trial::Reducer::own_sum : Trial::Reducer::ordered;
    carry_out(job, job.worlds(), trial);
  }
}

TEST_P(EachAlgorithm, MeetsTheReferenceOnLargeData) {
  const Collective collective = GetParam().collective;
  const bool is_vector = collective == Collective::bcast ||
                         (collective >= Collective::reduce && collective != Collective::reduce_scatter);
  for (const int ranks : {2, 5}) {
    SimJob job(scenario_for(ranks));
    carry_out(job, job.worlds(), plain_trial(is_vector ? 150'001 : 40'003 / (ranks - 1), ranks - 1));
    carry_out(job, job.worlds(), maker_.make(collective, 3'456, 1));
  }
}

INSTANTIATE_TEST_SUITE_P(All, EachAlgorithm, testing::ValuesIn(all_algorithms()), [](const auto& named) {
  return fmt::format("{}_by_{}", name_of(named.param.collective), name_of(named.param.algorithm));
});

// Mixed calls on one communicator use its shared area and its tags in turn.
TEST(ChosenAlgorithms, MeetTheReferenceInAnySequence) {
  TrialMaker maker;
  for (const int ranks : {2, 3, 8, 13, 40}) {
    for (const Placement placement :
         {Placement::one_host, Placement::one_each, Placement::uneven, Placement::scattered}) {
      sim::Scenario scenario = placed(ranks, placement);
      scenario.packages_per_host = 2;
      scenario.crowded = ranks == 8;
      scenario.shared_memory = ranks != 13 || placement != Placement::uneven;
      scenario.settings.check = ranks == 3;
      scenario.settings.reproducible = ranks == 13;
      SimJob job(scenario);
      for (int turn = 0; turn < 600 / ranks; ++turn) {
        const auto collective = Collective(maker.pick(static_cast<int>(Collective::neighbor)));
        carry_out(
            job, job.worlds(),
            maker.make(collective, maker.pick(1 << maker.pick(ranks < 10 ? 12 : 5)), maker.pick(ranks)));
      }
    }
  }
}

TEST(ChosenAlgorithms, MeetTheReferenceOnManyRanks) {
  for (const int ranks : {96, 257}) {
    SimJob job(sim::Scenario::blocked(ranks, 24));
    for (const Collective collective :
         {Collective::bcast, Collective::gather, Collective::scatter, Collective::allgather,
          Collective::alltoall, Collective::reduce, Collective::allreduce, Collective::scan}) {
      carry_out(job, job.worlds(), {.collective = collective, .count = 2, .root = ranks - 2});
    }
  }
}

TEST(Intercommunicators, MeetTheReference) {
  TrialMaker maker;
  for (const auto& [ranks, first_side] : {std::pair{2, 1}, {5, 1}, {7, 3}, {12, 9}}) {
    sim::Scenario scenario = placed(ranks, Placement::scattered);
    scenario.settings.check = ranks == 7;
    SimJob job(scenario);
    const SimJob::Comms comms = join_sides(job, first_side);
    for (int kind = 0; kind <= static_cast<int>(Collective::reduce_scatter); ++kind) {
      for (int root = 0; root < ranks; ++root)
        carry_out(job, comms, maker.make(Collective(kind), root * root, root));
    }
  }
}

}  // namespace
}  // namespace plait::coll
