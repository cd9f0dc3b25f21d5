#include "launcher/plan/cores/binding.hpp"

#include <cstdlib>

#include "launcher/plan/cores/gpus.hpp"
#include "launcher/plan/cores/idle_cores.hpp"
#include "tests/plan/planning.hpp"

namespace plait {
namespace {

CpuSet synthetic_cpus(const char* description) {
  setenv("HWLOC_SYNTHETIC", description, 1);
  const Topology topology = load_topology();
  unsetenv("HWLOC_SYNTHETIC");
  EXPECT_FALSE(topology.is_real);
  return topology.cpus;
}

class Binding : public testing::Test {
 protected:
  // Starts a job that lasts until the test ends, and returns each rank's cores.
  std::string start(int ranks, const BindingRequest& request = {}) {
    CoreClaims& claims = jobs.emplace_back(fmt::format("plait-test-{}", getpid()));
    std::vector<std::string> shares;
    for (const CpuSet& set : bind_ranks(cpus, ranks, request, claims, warnings)) {
      shares.push_back(describe_cpus(set).substr(std::size("cores")));
    }
    return shares.empty() ? "not bound" : join(shares, " | ");
  }

  std::string alone(int ranks, const BindingRequest& request = {}) {
    jobs.clear();
    return start(ranks, request);
  }

  CpuSet cpus = synthetic_cpus("package:2 numa:2 core:2 pu:1");
  std::vector<CoreClaims> jobs;
  std::vector<std::string> warnings;
};

TEST_F(Binding, KeepsAPairTogetherAndSpreadsMoreOverTheMemory) {
  EXPECT_EQ(alone(2), "0 | 1");
  EXPECT_EQ(alone(4), "0 | 2 | 4 | 6");
  EXPECT_EQ(alone(8), "0 | 1 | 2 | 3 | 4 | 5 | 6 | 7");
  EXPECT_EQ(alone(4, {.map_by = Level::core}), "0 | 1 | 2 | 3");
}

TEST_F(Binding, NeverGivesTwoJobsOneCoreByDefault) {
  EXPECT_EQ(start(2), "0 | 1");
  EXPECT_EQ(start(4), "2 | 3 | 4 | 6");
  EXPECT_EQ(start(3), "not bound");
  EXPECT_EQ(start(2), "5 | 7");
  jobs.erase(jobs.begin());
  EXPECT_EQ(start(1), "0");
  EXPECT_EQ(start(2, {.bind_to = Level::core}), "1 | 0");
}

TEST_F(Binding, TakesMoreRanksThanCores) {
  EXPECT_EQ(alone(9), "not bound");
  EXPECT_EQ(alone(10, {.bind_to = Level::core, .map_by = Level::core}),
            "0 | 1 | 2 | 3 | 4 | 5 | 6 | 7 | 0 | 1");
  EXPECT_THAT(warnings, IsEmpty());
}

TEST_F(Binding, WidensForThreads) {
  EXPECT_EQ(alone(2, {.threads_per_rank = 3}), "0-2 | 3-5");
  EXPECT_EQ(alone(4, {.threads_per_rank = 2}), "0-1 | 2-3 | 4-5 | 6-7");
  EXPECT_EQ(alone(3, {.threads_per_rank = 3}), "not bound");
  EXPECT_EQ(alone(2, {.cores_per_rank = 2, .threads_per_rank = 4}), "0-1 | 2-3");
  EXPECT_THAT(warnings, IsEmpty());
  EXPECT_EQ(alone(3, {.map_by = Level::core, .cores_per_rank = 4}), "0-3 | 4-7 | 0-3");
  EXPECT_THAT(warnings, ElementsAre(HasSubstr("do not fit on 8 cores")));
}

TEST_F(Binding, MapsAndBindsToDomains) {
  EXPECT_EQ(alone(3, {.map_by = Level::socket}), "0-3 | 4-7 | 0-3");
  EXPECT_EQ(alone(3, {.bind_to = Level::core, .map_by = Level::socket}), "0 | 4 | 1");
  EXPECT_EQ(alone(2, {.map_by = Level::socket, .cores_per_rank = 3}), "0-2 | 4-6");
  EXPECT_EQ(alone(4, {.bind_to = Level::socket}), "0-3 | 0-3 | 4-7 | 4-7");
  EXPECT_EQ(alone(3, {.bind_to = Level::numa, .map_by = Level::core}), "0-1 | 0-1 | 2-3");
  EXPECT_EQ(alone(2, {.bind_to = Level::none}), "not bound");
}

TEST_F(Binding, KnowsHardwareThreads) {
  cpus = synthetic_cpus("package:1 core:2 pu:2(indexes=0,2,1,3)");
  EXPECT_EQ(alone(2), "0 (CPUs 0,2) | 1 (CPUs 1,3)");
  EXPECT_EQ(alone(2, {.threads_per_rank = 2}), "0 (CPUs 0,2) | 1 (CPUs 1,3)");
  EXPECT_EQ(alone(3, {.bind_to = Level::hwthread}), "0 | 0 (CPUs 2) | 1");
}

TEST_F(Binding, StaysInsideTheMask) {
  cpus = {cpus[3], cpus[5], cpus[6]};
  EXPECT_EQ(alone(3), "3 | 5 | 6");
  EXPECT_EQ(alone(2, {.bind_to = Level::socket}), "3 | 5-6");
}

TEST_F(Binding, SharesNoCoreWhereSocketsAreUneven) {
  cpus = synthetic_cpus("package:2 core:14 pu:1");
  cpus.erase(cpus.begin(), cpus.begin() + 12);
  const std::vector<std::string> sockets = split(alone(16, {.map_by = Level::socket}), "|");
  EXPECT_EQ(std::ranges::count(sockets, "12-13"), 2);
  EXPECT_EQ(std::ranges::count(sockets, "14-27"), 14);
  EXPECT_EQ(alone(4, {.bind_to = Level::socket}), "12-13 | 14-27 | 14-27 | 14-27");
  EXPECT_EQ(alone(3, {.map_by = Level::socket, .cores_per_rank = 4}), "14-17 | 18-21 | 22-25");
}

TEST_F(Binding, GivesEveryThreadACpuWhereCoresDiffer) {
  cpus = synthetic_cpus("package:1 core:6 pu:2");
  std::erase_if(cpus, [](const Cpu& cpu) { return cpu.core >= 2 && cpu.number % 2 == 1; });
  EXPECT_EQ(alone(4, {.threads_per_rank = 2}),
            "0 (CPUs 0-1) | 1 (CPUs 2-3) | 2-3 (CPUs 4,6) | 4-5 (CPUs 8,10)");
}

TEST_F(Binding, LendsOnlyCoresThatNoJobHasClaimed) {
  EXPECT_EQ(start(2), "0 | 1");
  EXPECT_EQ(start(1), "2");
  const std::vector<CpuSet> own = {{cpus[2]}};
  EXPECT_EQ(describe_cpus(share_idle_cores(cpus, own, jobs.back()).at(0)), "cores 3-7");
  EXPECT_EQ(start(5), "3 | 4 | 5 | 6 | 7");
}

// Each rank's CUDA_VISIBLE_DEVICES, and then any warning.
std::string gpus_for(int ranks, int per_rank, const std::optional<GpuList>& from_pbs,
                     const Environment& daemon) {
  const HostPlan host{.ranks = std::vector<RankPlan>(ranks), .gpus = from_pbs};
  const auto resources = assign_resources(host, {.bind_to = Level::none, .gpus_per_rank = per_rank}, daemon);
  std::vector<std::string> parts;
  parts.reserve(resources.ranks.size());
  for (const RankResources& rank : resources.ranks) {
    parts.push_back(rank.variables.empty() ? "unset" : rank.variables.at("CUDA_VISIBLE_DEVICES"));
  }
  parts.insert(parts.end(), resources.warnings.begin(), resources.warnings.end());
  return join(parts, " | ");
}

TEST(Gpus, AreDealtFromTheHostsAllotment) {
  const Environment slurm = {{"CUDA_VISIBLE_DEVICES", "2,3,6,GPU-7f"}};
  EXPECT_EQ(gpus_for(2, 2, std::nullopt, slurm), "2,3 | 6,GPU-7f");
  EXPECT_EQ(gpus_for(2, 1, GpuList{"1", "0"}, slurm), "1 | 0");
  EXPECT_THAT(gpus_for(3, 1, GpuList{"4", "5"}, {}), testing::StartsWith("4 | 5 | 4 | 3 ranks with"));
  EXPECT_THAT(refusal([] { gpus_for(1, 3, GpuList{"4", "5"}, {}); }), HasSubstr("this host has 2"));
  EXPECT_THAT(refusal([] {
                gpus_for(1, 1, std::nullopt, {{"CUDA_VISIBLE_DEVICES", "NoDevFiles"}});
              }),
              HasSubstr("this host has none"));
}

TEST(Gpus, OfOtherHostsAreNotGuessedInADryRun) {
  const JobPlan job =
      plan("-H localhost,b --bind-to none --gpus-per-rank 1 app", {{"CUDA_VISIBLE_DEVICES", "5"}});
  EXPECT_EQ(preview_resources(job.hosts.at(0), job).ranks.at(0).description, "not bound, GPUs 5");
  EXPECT_EQ(preview_resources(job.hosts.at(1), job).ranks.at(0).description,
            "not bound, 1 of that host's GPUs");
}

TEST(Gpus, AreAllVisibleWithoutTheOption) {
  EXPECT_EQ(gpus_for(2, 0, GpuList{"4", "5"}, {}), "4,5 | 4,5");
  EXPECT_EQ(gpus_for(1, 0, GpuList{}, {{"CUDA_VISIBLE_DEVICES", "0"}}), "");
  EXPECT_EQ(gpus_for(1, 0, std::nullopt, {}), "unset");
}

}  // namespace
}  // namespace plait
