#include <gtest/gtest.h>

#include <algorithm>

#include "base/card_table.hpp"
#include "base/error.hpp"
#include "base/number_ranges.hpp"
#include "base/pmi_message.hpp"
#include "base/text.hpp"
#include "launcher/elf/elf_file.hpp"
#include "launcher/plan/ssh_tree.hpp"
#include "launcher/start/slurm_gpus.hpp"
#include "launcher/start/start_plan.hpp"

namespace plait {
namespace {

JobPlan job_with_ranks_per_host(const std::vector<int>& counts) {
  JobPlan job{.launcher = LauncherKind::ssh};
  for (const int count : counts) {
    HostPlan& host = job.hosts.emplace_back(HostPlan{.name = "n" + std::to_string(job.hosts.size())});
    while (std::ssize(host.ranks) < count) host.ranks.push_back({job.size++});
  }
  return job;
}

StartPlan start_of(const JobPlan& job) {
  return plan_start(job, Settings::defaults(), "/bin/mpirun", {.addresses = {{IpAddress::loopback(), 1}}});
}

TEST(StartPlan, StartsEachOfManyHostsOnceFromAnEarlierOne) {
  const JobPlan job = job_with_ranks_per_host(std::vector(2000, 1));
  StartPlan plan = start_of(job);
  plan.branches[-1] = plan.direct;
  std::vector<int> starts(job.hosts.size());
  for (const auto& [parent, branches] : plan.branches) {
    EXPECT_LE(branches.size(), std::size_t{ssh_tree_width});
    for (const RemoteStart& branch : branches) {
      EXPECT_LT(parent, branch.hosts.at(0));
      ++starts[branch.hosts.at(0)];
    }
  }
  EXPECT_EQ(starts, std::vector(job.hosts.size(), 1));
}

TEST(StartPlan, LeavesFewerOutputsOpenThanPbsCanWatch) {
  JobPlan job = job_with_ranks_per_host(std::vector(2000, 1));
  job.launcher = LauncherKind::pbs;
  const StartPlan plan = start_of(job);
  EXPECT_EQ(plan.direct.size(), job.hosts.size());
  EXPECT_EQ(std::ranges::count_if(plan.direct,
                                  [](const RemoteStart& start) {
                                    return join(start.command, " ").find(">/dev/null 2>&1") ==
                                           std::string::npos;
                                  }),
            256);
}

TEST(StartPlan, KeepsTheTasksVariablesFromSrun) {
  JobPlan job = job_with_ranks_per_host({1});
  job.launcher = LauncherKind::slurm;
  const Environment kept = {{"SLURM_JOB_ID", "7"}, {"SLURM_GPUS_PER_NODE", "2"}, {"SLURM_CONF", "/conf"}};
  job.environment = kept;
  for (const char* name :
       {"SLURM_TRES_BIND", "SLURM_TRES_PER_TASK", "SLURM_CPUS_PER_GPU", "SLURM_NTASKS_PER_SOCKET",
        "SLURM_MEM_PER_CPU", "SLURM_HINT", "SLURM_GPUS_PER_SOCKET_HET_GROUP_1", "SRUN_INPUT"}) {
    job.environment[name] = "1";
  }
  EXPECT_EQ(start_of(job).environment, kept);
}

TEST(StartPlan, WritesTheProcessMappingAsSlurmDoes) {
  EXPECT_EQ(facts_of(job_with_ranks_per_host({3, 1, 1}), "/").process_mapping, "(vector,(0,1,3),(1,2,1))");
}

TEST(SlurmGpus, AreCountedForEachNode) {
  EXPECT_EQ(parse_gpu_counts("   NumNodes=4 NumCPUs=9\n   JOB_GRES=gpu:7\n"
                             "     Nodes=n1 CPU_IDs=0-7 Mem=0 GRES=gpu:a100:2(IDX:0,3),gpu:v100:1(IDX:1)\n"
                             "     Nodes=n[2-3] CPU_IDs=0 Mem=0 GRES=gpu:2(IDX:0-1),nic:1\n"
                             "     Nodes=n4 CPU_IDs=0 Mem=0 GRES=\n"),
            (GpuCounts{{"n1", 3}, {"n2", 2}, {"n3", 2}, {"n4", 0}}));
}

TEST(RankText, FoldsNeighboursIntoRanges) {
  EXPECT_EQ(number_ranges(std::vector{0, 1, 2, 5, 7, 8}), "0-2,5,7-8");
}

TEST(CardTable, RefusesATableOfAnotherSize) {
  const std::string bytes = CardTable::pack(Secret::random(), std::vector<std::string>{"", "ab"});
  EXPECT_EQ(CardTable(bytes, 2).card_of(1), "ab");
  EXPECT_THROW(CardTable(bytes, 1), Error);
  EXPECT_THROW(CardTable(bytes, 3), Error);
}

TEST(PmiReader, RefusesAnEndlessLine) {
  PmiReader reader;
  reader.append(std::string(PmiReader::longest_line, 'x'));
  EXPECT_FALSE(reader.next());
  reader.append("x");
  EXPECT_THROW(reader.next(), Error);
}

TEST(Elf, ReadsThisProgramAndNoOtherKindOfFile) {
  const auto has = [](const std::vector<std::string>& names, const char* name) {
    return std::count(names.begin(), names.end(), name) == 1;
  };
  EXPECT_TRUE(has(read_elf("/proc/self/exe").value().needed, "libc.so.6"));
  EXPECT_TRUE(has(dynamic_symbols("/proc/self/exe").imported, "crypto_auth"));
  for (const char* path : {"/", "/dev/zero", "/etc/passwd", "/no/such/file"})
    EXPECT_FALSE(read_elf(path)) << path;
}

}  // namespace
}  // namespace plait
