// The bits of floating-point sums.

#include <gtest/gtest.h>

#include <cmath>

#include "collectives/operations.hpp"
#include "tests/collectives/trial.hpp"

namespace plait::coll {
namespace {

using Floats = std::vector<float>;

// Magnitudes so far apart that nearly any change in the order of a sum shows.
Floats terms_of(int rank, int count) {
  Floats terms(count);
  for (int index = 0; index < count; ++index) {
    const std::uint32_t mixed = (rank * 7919U + index + 1) * (rank + index + 3) * 2654435761U;
    terms[index] =
        std::ldexp(static_cast<float>(static_cast<std::int32_t>(mixed)), static_cast<int>(mixed >> 8) % 7);
  }
  return terms;
}

// Each rank's output.
std::vector<Floats> sums_in(SimJob& job, Collective collective, int count, Form form = Form::blocking) {
  const LayoutPtr real = Layout::of(Element::float32);
  std::vector<Floats> data(job.size());
  std::vector<Reduction> reductions(job.size());
  job.run(
      [&](Call& call) {
        const int rank = call.comm.rank();
        data[rank] = terms_of(rank, collective == Collective::reduce_scatter ? count * job.size() : count);
        reductions[rank] = {data[rank].data(), data[rank].data(), count, real.get(),
                            Operation(Operator::sum)};
        if (collective == Collective::reduce) return reduce(call, reductions[rank], job.size() - 1);
        if (collective == Collective::reduce_scatter) return reduce_scatter_block(call, reductions[rank]);
        return (collective == Collective::scan ? scan : allreduce)(call, reductions[rank]);
      },
      form);
  return data;
}

constexpr std::array every_placement{Placement::one_host, Placement::one_each, Placement::uneven,
                                     Placement::scattered};

TEST(FloatingPointSums, HaveTheSameBitsOnEveryRankAndInEveryRun) {
  for (const Algorithm algorithm : algorithms_of(Collective::allreduce)) {
    for (const Placement placement : every_placement) {
      sim::Scenario scenario = placed(11, placement);
      scenario.settings.algorithms = {fmt::format("allreduce={}", name_of(algorithm))};
      Floats first;
      for (scenario.seed = 1; scenario.seed <= 3; ++scenario.seed) {
        SimJob job(scenario);
        for (const Floats& sums : sums_in(job, Collective::allreduce, 700)) {
          if (first.empty()) first = sums;
          ASSERT_TRUE(sums == first) << name_of(algorithm) << ", placement " << static_cast<int>(placement);
        }
      }
    }
  }
}

// The blocking call has a shared area from the start, and the nonblocking one has not earned one.
TEST(FloatingPointSums, HaveTheSameBitsWithAndWithoutASharedArea) {
  for (const int count : {1, 900, 6'000, 90'000}) {
    SimJob job(placed(count < 10'000 ? 23 : 5, Placement::one_host));
    for (const Collective collective : {Collective::allreduce, Collective::reduce}) {
      EXPECT_TRUE(sums_in(job, collective, count).back() ==
                  sums_in(job, collective, count, Form::nonblocking).back())
          << name_of(collective) << " of " << count;
    }
  }
}

TEST(FloatingPointSums, DependOnThePlacementUnlessReproducible) {
  SimJob together(placed(11, Placement::one_host));
  SimJob apart(placed(11, Placement::scattered));
  EXPECT_FALSE(sums_in(together, Collective::allreduce, 40) == sums_in(apart, Collective::allreduce, 40));
}

class Reproducible : public testing::TestWithParam<int> {
 protected:
  static constexpr int compared = 16;

  void expect_the_same_bits(sim::Scenario scenario, int count, Form form) {
    scenario.settings.reproducible = true;
    SimJob job(scenario);
    const auto start_of = [](const Floats& sums) { return Floats(sums.begin(), sums.begin() + compared); };
    const Floats prefix = start_of(sums_in(job, Collective::scan, count, form).back());
    const Floats sum = start_of(sums_in(job, Collective::allreduce, count, form)[1]);
    if (sum_.empty()) std::tie(sum_, prefix_) = std::pair(sum, prefix);
    EXPECT_EQ(prefix, prefix_);
    EXPECT_EQ(sum, sum_);
    EXPECT_EQ(start_of(sums_in(job, Collective::reduce, count, form).back()), sum_);
    EXPECT_EQ(
        start_of(sums_in(job, Collective::reduce_scatter, std::max(count / job.size(), compared), form)[0]),
        sum_);
  }

 private:
  Floats sum_;
  Floats prefix_;
};

TEST_P(Reproducible, SumsHaveTheSameBitsForAnyPlacementTransportCountAndAlgorithm) {
  for (const Placement placement : every_placement) {
    sim::Scenario scenario = placed(GetParam(), placement);
    expect_the_same_bits(scenario, compared, Form::nonblocking);
    expect_the_same_bits(scenario, 200'000 / GetParam(), Form::blocking);
    scenario.packages_per_host = 2;
    scenario.crowded = true;
    expect_the_same_bits(scenario, 1'000, Form::blocking);
    scenario.shared_memory = false;
    expect_the_same_bits(scenario, 100, Form::blocking);
  }
  for (const Collective collective :
       {Collective::reduce, Collective::allreduce, Collective::reduce_scatter, Collective::scan}) {
    for (const Algorithm algorithm : algorithms_of(collective)) {
      sim::Scenario scenario =
          placed(GetParam(), algorithm == Algorithm::hierarchical ? Placement::uneven : Placement::one_host);
      scenario.settings.algorithms = {fmt::format("{}={}", name_of(collective), name_of(algorithm))};
      SCOPED_TRACE(scenario.settings.algorithms[0]);
      expect_the_same_bits(scenario, 300, Form::blocking);
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Ranks, Reproducible, testing::Values(5, 19));

}  // namespace
}  // namespace plait::coll
