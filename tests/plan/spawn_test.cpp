#include "base/foreign_settings.hpp"
#include "launcher/plan/spawn/spawn_planner.hpp"
#include "tests/plan/planning.hpp"

namespace plait {
namespace {

// An mpirun whose first job runs, and that plans one spawn after another.
class SpawningMpirun {
 public:
  explicit SpawningMpirun(std::string_view options, const Environment& environment = {}) {
    CommandLine line = parse_command_line("mpirun", split(std::string(options) + " app", " "), environment);
    const JobPlan first = plan_job(line, fake_machine()).job.value();
    planner.emplace(std::move(line), first, fake_machine());
    run(first, true);
  }

  std::optional<JobPlan> plan(std::vector<SpawnedProgram> programs, bool may_wait = false) {
    return planner->plan({std::move(programs)}, {.directory = "/work"}, states, may_wait);
  }

  // The host of each new rank, or the refusal. The ranks keep their slots, but may be about to exit.
  std::string spawn(int ranks, Environment keys = {}) { return spawn({{{"child"}, ranks, std::move(keys)}}); }
  std::string spawn(std::vector<SpawnedProgram> programs) {
    std::vector<std::string> names;
    const std::string cause = refusal([&] {
      const JobPlan job = plan(std::move(programs)).value();
      names.resize(job.size);
      for (const HostPlan& host : job.hosts) {
        for (const RankPlan& rank : host.ranks) names.at(rank.rank) = host.name;
      }
      run(job, false);
    });
    return names.empty() ? cause : join(names, " ");
  }

  std::optional<SpawnPlanner> planner;
  HostStates states;

 private:
  void run(const JobPlan& job, bool is_lasting) {
    for (const HostPlan& host : job.hosts) {
      HostState& state = states[host.name];
      state.has_daemon = true;
      state.use.ranks += static_cast<int>(host.ranks.size());
      state.use.lasting += is_lasting ? static_cast<int>(host.ranks.size()) : 0;
    }
  }
};

TEST(Spawn, TakesFreeSlotsAndThenThoseOfRanksThatMayBeExiting) {
  SpawningMpirun mpirun("-H a:3,b:3 -n 2");
  EXPECT_EQ(mpirun.spawn(4), "a b b b");
  EXPECT_EQ(mpirun.spawn(4), "a b b b");
  EXPECT_EQ(SpawningMpirun("-H a:3,b:3 -n 1").spawn(4, {{"map_by", "node"}}), "a b a b");
  EXPECT_EQ(SpawningMpirun("-H head.lab:2,b -n 1 --nolocal").spawn(2), "b b");
}

TEST(Spawn, KeepsToTheLimitsOnOversubscription) {
  EXPECT_THAT(SpawningMpirun("-H a:2 -n 1 --nooversubscribe").spawn(2),
              HasSubstr("leaves room for 1 on 1 host"));
  EXPECT_EQ(SpawningMpirun("-H a:2 -n 1 --nooversubscribe").spawn(2, {{"map_by", ":OVERSUBSCRIBE"}}), "a a");
  const TextFile hosts("a slots=1 max_slots=2\n");
  EXPECT_THAT(SpawningMpirun("-n 1 --hostfile " + hosts.path()).spawn(2),
              HasSubstr("max_slots leaves room for 1"));
}

TEST(Spawn, SoftCountsFollowStatedSlots) {
  const auto soft = [](const char* options, int ranks, const char* counts) {
    return SpawningMpirun(options).spawn(ranks, {{"soft", counts}});
  };
  EXPECT_EQ(soft("-H a:4 -n 1", 9, "1:9"), "a a a");
  EXPECT_EQ(soft("-H a:4 -n 1", 9, "8:-2:-2,7"), "a a");
  EXPECT_EQ(soft("-H a:4 -n 1", 2, "1:9"), "a a");
  EXPECT_EQ(soft("-H a -n 1", 9, "0,2:9"), "a a");
  EXPECT_EQ(soft("-H a -n 1 -usize 4", 9, "1:9"), "a a a");
  EXPECT_EQ(split(soft("-n 1", 20, "1:20"), " ").size(), 20U);
  EXPECT_EQ(split(soft("-n 1 --nooversubscribe", 20, "1:20"), " ").size(), 7U);
  EXPECT_THAT(soft("-H a -n 1 --nooversubscribe", 9, "0:9"), HasSubstr("no room"));
  EXPECT_THAT(soft("-n 1", 2, "3:4"), HasSubstr("allows no count up to 2"));
  for (const char* bad : {"1:", "4:1", "1:4:0", "1:2:3:4", "many"})
    EXPECT_THAT(soft("-n 1", 4, bad), HasSubstr("must be a list"));
  EXPECT_EQ(SpawningMpirun("-H a:3,b:2 -n 1").spawn({{{"one"}, 9, {{"soft", "1:9"}}}, {{"two"}, 2}}),
            "a a b b");
}

TEST(Spawn, WaitsOnlyIfThatCouldGiveMoreRanks) {
  SpawningMpirun mpirun("-H a:3 -n 1");
  EXPECT_TRUE(mpirun.plan({{{"child"}, 9, {{"soft", "1:9"}}}}, true));
  mpirun.spawn(2);
  EXPECT_FALSE(mpirun.plan({{{"child"}, 9, {{"soft", "1:9"}}}}, true));
  EXPECT_TRUE(mpirun.plan({{{"child"}, 2}}, true));
}

TEST(Spawn, KeysNameAndAddHosts) {
  SpawningMpirun mpirun("-H head.lab,a.lab:2 -n 1");
  const TextFile hosts("c:2\nhead-ib\n");
  EXPECT_EQ(mpirun.spawn(3, {{"host", "localhost,A"}}), "head.lab head.lab a.lab");
  EXPECT_EQ(mpirun.spawn(3, {{"hostfile", hosts.path()}}), "c c head.lab");
  EXPECT_EQ(mpirun.spawn(2, {{"add-host", "d:2"}}), "a.lab d");
  mpirun.states["d"].is_lost = true;
  EXPECT_EQ(mpirun.spawn(1), "a.lab");
  EXPECT_THAT(mpirun.spawn(1, {{"host", "-oProxyCommand"}}), HasSubstr("is not a host name"));
}

TEST(Spawn, NotesOnceWhatItIgnores) {
  SpawningMpirun mpirun("-n 1");
  const Environment keys = {{"map_by", "ppr:1:socket"}, {"bind_to", "core"}, {"colour", "red"}};
  mpirun.spawn(1, keys);
  EXPECT_THAT(mpirun.planner->take_notes(),
              ElementsAre(HasSubstr("map_by=ppr:1:socket"), HasSubstr("bind_to")));
  mpirun.spawn(1, keys);
  EXPECT_THAT(mpirun.planner->take_notes(), IsEmpty());
}

TEST(Spawn, DropsWhatWouldPinChildrenToTheParentsCores) {
  const JobPlan job = SpawningMpirun("-n 2 -bind-to user:0,1 --stdin all").plan({{{"child"}, 1}}).value();
  EXPECT_THAT(job.binding.pinned, IsEmpty());
  EXPECT_EQ(job.stdin_rank, -1);
  EXPECT_FALSE(job.environment.contains("PLAIT_JOB_STDIN_RANKS"));
  EXPECT_EQ(job.slots, 8);
  EXPECT_EQ(plan("-n 1 --cpus-per-rank 2 app").slots, 4);
}

TEST(FaultTolerance, WithoutMpirunTheLibrarySaysOnceWhatIsNotSurvived) {
  Environment variables = {{"MPIR_CVAR_ENABLE_FT", "1"}, {"OMPI_MCA_mpi_ft_enable", "true"}};
  std::vector<std::string> notes;
  map_foreign_settings(variables, notes);
  EXPECT_THAT(notes, ElementsAre(HasSubstr("only under Plait's mpirun")));
  EXPECT_THAT(invoke_mpirun("app", variables).warnings, IsEmpty());
}

}  // namespace
}  // namespace plait
