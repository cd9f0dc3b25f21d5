#include "tests/plan/planning.hpp"

namespace plait {
namespace {

// NOLINTNEXTLINE(bugprone-throwing-static-initialization): that would only fail the test
const Environment slurm_job = {{"SLURM_JOB_NODELIST", "n[1-3]"},
                               {"SLURM_TASKS_PER_NODE", "2(x2),1"},
                               {"SLURM_JOB_CPUS_PER_NODE", "4(x3)"}};

Environment plus(Environment environment, const std::string& name, const std::string& value) {
  environment[name] = value;
  return environment;
}

TEST(Placement, UsesEveryCoreOfThisHostByDefault) {
  const JobPlan job = plan("app");
  EXPECT_EQ(job.size, 8);
  EXPECT_TRUE(job.hosts.at(0).is_local);
  EXPECT_EQ(job.launcher, LauncherKind::local);
  EXPECT_EQ(plan("--use-hwthread-cpus app").size, 16);
  EXPECT_EQ(plan("--map-by slot:PE=4 app").size, 2);
  EXPECT_EQ(plan("-n 100 app").size, 100);
}

TEST(Placement, FillsSlotsOrDealsByNode) {
  EXPECT_EQ(layout("--host a:2,b app"), "a a b");
  EXPECT_EQ(layout("-H a,b -H a -n 2 app"), "a a");
  EXPECT_EQ(layout("--host a:3,b:1,c:2 --map-by node app"), "a b c a c a");
  EXPECT_EQ(layout("--host a:2,b --map-by node -n 5 app"), "a b a a b");
}

TEST(Placement, OversubscribesInEachDialectsOrder) {
  EXPECT_EQ(layout("--host a:2,b -n 6 app"), "a a a a b b");
  EXPECT_EQ(layout("-hosts a:2,b -n 7 app"), "a a b a a b a");
}

TEST(Placement, CountsRanksPerHost) {
  EXPECT_EQ(layout("--host a,b -N 2 app"), "a a b b");
  EXPECT_EQ(layout("--host a:8,b:8 --map-by ppr:2:node -n 3 app"), "a a b");
  EXPECT_EQ(layout("--host a,b --map-by ppr:1:socket app"), "a a b b");
  EXPECT_EQ(layout("-hosts a,b -ppn 2 -n 6 app"), "a a b b a a");
  EXPECT_EQ(layout("-hosts a,b app", {{"I_MPI_PERHOST", "2"}}), "a a b b");
  EXPECT_THAT(plan_refusal("--host a,b --npernode 2 -n 5 app"), HasSubstr("room for 4 on 2 hosts"));
}

TEST(Placement, KeepsToMaxSlots) {
  const TextFile hosts("a slots=1 max_slots=2\nb slots=1 max_slots=4\nhead slots=0\n");
  EXPECT_EQ(layout("-n 6 --hostfile " + hosts.path() + " app"), "a a b b b b");
  EXPECT_THAT(plan_refusal("-n 7 --hostfile " + hosts.path() + " app"),
              HasSubstr("max_slots leaves room for 6"));
  EXPECT_THAT(plan_refusal("-n 9 --nooversubscribe app"), HasSubstr("room for 8"));
  EXPECT_THAT(plan_refusal("-n 1048576 a : b"), HasSubstr("limit of 1048576 ranks"));
}

TEST(Placement, ContinuesWithEachProgram) {
  EXPECT_EQ(layout("--host a:2,b:2 -n 1 x : -n 2 y : z"), "a a b b");
  EXPECT_EQ(layout("--host b -n 2 x : --host a:2 y"), "b b a a");
  EXPECT_EQ(layout("--map-by node -H a:2,b:2 -n 1 x : -n 2 y"), "a b a");
  const JobPlan job = plan("-n 1 x : -n 2 y");
  EXPECT_EQ(job.hosts.at(0).ranks.at(0).program, 0);
  EXPECT_EQ(job.hosts.at(0).ranks.at(2).program, 1);
}

TEST(Allocation, MergesTheAliasesOfThisHost) {
  const JobPlan job = plan("--host head-ib,head.other,localhost,HEAD.lab:2 app");
  ASSERT_EQ(job.hosts.size(), 2U);
  EXPECT_TRUE(job.hosts[0].is_local);
  EXPECT_EQ(job.hosts[0].ranks.size(), 4U);
  EXPECT_FALSE(job.hosts[1].is_local);
  EXPECT_EQ(job.launcher, LauncherKind::ssh);
  EXPECT_FALSE(plan("--host other@localhost app", {{"USER", "me"}}).hosts.at(0).is_local);
}

TEST(Allocation, ComesFromSlurm) {
  EXPECT_EQ(layout("app", slurm_job), "n1 n1 n2 n2 n3");
  EXPECT_EQ(plan("app", slurm_job).launcher, LauncherKind::slurm);
  EXPECT_TRUE(plan("app", plus(slurm_job, "SLURMD_NODENAME", "n2")).hosts.at(1).is_local);
  EXPECT_EQ(plan("app", plus(slurm_job, "SLURM_TASKS_PER_NODE", "")).size, 12);
  const Environment step = plus(plus(slurm_job, "SLURM_STEP_NODELIST", "n1"), "SLURM_TASKS_PER_NODE", "1");
  EXPECT_EQ(plan("app", step).size, 12);
  const TextFile hosts("n3\nn1\nn3\n");
  EXPECT_EQ(layout("app", plus(slurm_job, "SLURM_HOSTFILE", hosts.path())), "n3 n1 n3");
  EXPECT_THAT(plan_refusal("app", plus(slurm_job, "SLURM_TASKS_PER_NODE", "2,1")),
              HasSubstr("names 3 hosts, but SLURM_TASKS_PER_NODE has counts for 2"));
  EXPECT_THAT(plan_refusal("app", plus(slurm_job, "SLURM_JOB_NODELIST", "n[1-")),
              HasSubstr("SLURM_JOB_NODELIST"));
}

TEST(Allocation, UsesTheSchedulersLauncherOnlyOnItsHosts) {
  EXPECT_EQ(plan("--host n2,n3 app", slurm_job).launcher, LauncherKind::slurm);
  EXPECT_EQ(plan("--host n2,elsewhere app", slurm_job).launcher, LauncherKind::ssh);
  EXPECT_EQ(plan("--launcher ssh app", slurm_job).launcher, LauncherKind::ssh);
  EXPECT_EQ(plan("app", plus(slurm_job, "I_MPI_HYDRA_BOOTSTRAP", "ssh")).launcher, LauncherKind::ssh);
  EXPECT_EQ(plan("-bootstrap fork -hosts a,b app").launcher, LauncherKind::local);
}

TEST(Allocation, IsNotNarrowedByALaterProgramsHosts) {
  EXPECT_EQ(layout("-n 3 x : --host n3 y", slurm_job), "n1 n1 n2 n3");
  EXPECT_EQ(layout("--host n2:2 -n 1 x : -n 1 y", slurm_job), "n2 n2");
}

TEST(Allocation, ComesFromPbs) {
  const TextFile nodes("a\na\nb\nb\nb\n");
  const Environment pbs_job = {{"PBS_NODEFILE", nodes.path()}};
  for (const std::string& command : {std::string("app"), "-hostfile " + nodes.path() + " app"}) {
    EXPECT_EQ(layout(command, pbs_job), "a a b b b");
    EXPECT_EQ(plan(command, pbs_job).launcher, LauncherKind::pbs);
  }
  EXPECT_EQ(plan("--host b app", pbs_job).hosts.at(0).node_file_line, 2);

  Machine without_pbsdsh = fake_machine();
  without_pbsdsh.has_command = [](const std::string&) { return false; };
  EXPECT_EQ(plan_job(split("app", " "), pbs_job, without_pbsdsh).job->launcher, LauncherKind::ssh);
  EXPECT_THAT(plan_refusal("app", {{"PBS_NODEFILE", "/no/such"}}), HasSubstr("PBS_NODEFILE: cannot read"));
}

TEST(Allocation, GivesEachHostItsOwnGpus) {
  const TextFile gpus("big-gpu-gpu2\nbig-gpu-gpu3\nn.east-gpu0\nn.west-gpu1\n");
  const JobPlan job = plan("-H big-gpu.lab,n.east,n.west,plain app", {{"PBS_GPUFILE", gpus.path()}});
  EXPECT_THAT(job.hosts.at(0).gpus.value(), ElementsAre("2", "3"));
  EXPECT_THAT(job.hosts.at(1).gpus.value(), ElementsAre("0"));
  EXPECT_THAT(job.hosts.at(2).gpus.value(), ElementsAre("1"));
  EXPECT_THAT(job.hosts.at(3).gpus.value(), IsEmpty());

  EXPECT_FALSE(
      plan("-H a app", {{"CUDA_VISIBLE_DEVICES", "1"}, {"PBS_GPUFILE", "/no/such"}}).hosts.at(0).gpus);
  EXPECT_THAT(plan("-H a -x CUDA_VISIBLE_DEVICES=4,5 app").hosts.at(0).gpus.value(), ElementsAre("4", "5"));
  const Environment first_host = {{"CUDA_VISIBLE_DEVICES", "1"}};
  EXPECT_THAT(plan("-H a -x CUDA_VISIBLE_DEVICES app", first_host).hosts.at(0).gpus.value(),
              ElementsAre("1"));
  EXPECT_FALSE(
      plan("-H a -x CUDA_VISIBLE_DEVICES app", plus(first_host, "SLURM_JOB_ID", "7")).hosts.at(0).gpus);
  const TextFile bad("a-gpu0\na\n");
  EXPECT_THAT(plan_refusal("app", {{"PBS_GPUFILE", bad.path()}}), HasSubstr(":2: 'a' is not of the form"));
}

}  // namespace
}  // namespace plait
