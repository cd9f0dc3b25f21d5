#include "tests/plan/planning.hpp"

namespace plait {
namespace {

TEST(CommandLine, TakesOneDashOrTwoAndAnEqualsSign) {
  for (const char* command : {"-n 3 app", "--n 3 app", "-np 3 app", "--np=3 app", "-c 3 -- app"}) {
    EXPECT_EQ(plan(command).size, 3) << command;
  }
}

TEST(CommandLine, LeavesTheProgramsArgumentsAlone) {
  const std::vector<std::string> arguments = {"-n", "1",  "app",    "-n", "a b",
                                              "",   "$x", "--help", ":",  "other"};
  const JobPlan job = plan_job(arguments, {}, fake_machine()).job.value();
  EXPECT_THAT(job.programs.at(0).arguments, ElementsAre("app", "-n", "a b", "", "$x", "--help"));
  EXPECT_THAT(job.programs.at(1).arguments, ElementsAre("other"));
}

TEST(CommandLine, SetsVariablesInEveryDialect) {
  const JobPlan job =
      plan("-x A=1=2 -genv B x=y -genv C=3 -env D 4 one : -env D=5 -env A 6 two", {{"E", "7"}});
  EXPECT_EQ(job.environment, (Environment{{"A", "1=2"}, {"B", "x=y"}, {"C", "3"}, {"E", "7"}}));
  EXPECT_EQ(job.programs.at(0).variables, (Environment{{"A", "1=2"}, {"B", "x=y"}, {"C", "3"}, {"D", "4"}}));
  EXPECT_EQ(job.programs.at(1).variables, (Environment{{"A", "6"}, {"B", "x=y"}, {"C", "3"}, {"D", "5"}}));
  EXPECT_THAT(invoke_mpirun("-x SET -x UNSET app", {{"SET", ""}}).warnings, ElementsAre(HasSubstr("UNSET")));
}

// What each program's ranks find in a variable.
std::string values_of(const JobPlan& job, const std::string& name) {
  std::vector<std::string> values;
  for (const Program& program : job.programs) {
    const Environment& source = program.variables.contains(name) ? program.variables : job.environment;
    const bool is_hidden = std::ranges::count(program.hidden_variables, name) > 0;
    values.emplace_back(is_hidden || !source.contains(name) ? "unset" : value_of(source, name));
  }
  return join(values, " ");
}

TEST(CommandLine, GivesEachProgramItsOwnValue) {
  const std::pair<const char*, const char*> cases[] = {
      {"-x V=1 a : -x V=2 b", "1 2"},
      {"-x V=1 a : b", "1 1"},
      {"a : -x V=2 b", "2 2"},
      {"-x V=1 a : b : -x V=2 c : d", "1 1 2 1"},
      {"-x V=1 -x V=2 a", "2"},
      {"-x V a : -x V=2 b", "0 2"},
      {"-x V=1 a : -x V b", "1 0"},
      {"-genv V 1 a : -x V=2 b", "1 2"},
      {"--set-env V=1 a", "1"},
      {"--prepend-env V[:] x a : --append-env V[,] y b : c", "x:0 0,y 0"},
      {"-envexcl V a : b", "unset 0"},
      {"a : --unset-env V* b", "0 unset"},
      {"a : -genvexcl U,V b : -env V 3 c", "unset unset 3"},
      {"-genvexcl V -genv V 1 a", "1"},
      {"-genv V 1 a : -envexcl V b", "1 unset"},
      {"--mca mca_base_env_list U;V=1 a : b", "1 1"},
      {"-x V=2 --mca mca_base_env_list V=1 a", "2"},
      {"--mca mca_base_env_list_delimiter + --mca mca_base_env_list U+V=1;2 a", "1;2"}};
  for (const auto& [command, values] : cases) {
    EXPECT_EQ(values_of(plan(command, {{"V", "0"}, {"U", "0"}}), "V"), values) << command;
  }
  EXPECT_EQ(values_of(plan("--mca plm rsh a : --mca plm tm b"), "PLAIT_LAUNCHER"), "ssh pbs");
}

TEST(CommandLine, ExportsEveryNameWithAPrefix) {
  const Environment environment = {{"SSH_AUTH_SOCK", "1"}, {"SSH_TTY", "2"}, {"DISPLAY", "3"}};
  EXPECT_EQ(plan("-x SSH_* app", environment).programs.at(0).variables,
            (Environment{{"SSH_AUTH_SOCK", "1"}, {"SSH_TTY", "2"}}));
  EXPECT_THAT(invoke_mpirun("-x UCX_* app", environment).warnings, IsEmpty());
}

TEST(CommandLine, SaysWhereAndHowProgramsStart) {
  const JobPlan job = plan("--path /a:/b one : -gpath /c --exec-agent nice -usize 9 two");
  EXPECT_THAT(job.programs.at(0).search_path, ElementsAre("/a", "/b", "/c"));
  EXPECT_THAT(job.programs.at(1).search_path, ElementsAre("/c"));
  EXPECT_THAT(job.programs.at(0).arguments, ElementsAre("nice", "one"));
  EXPECT_EQ(job.slots, 9);
  EXPECT_EQ(plan("-usize SYSTEM -H a:3 -n 1 app").slots, 3);
}

TEST(CommandLine, TakesAnOptionalValueOnlyIfItLooksLikeOne) {
  for (const char* command : {"-trace app", "-trace libVT.so app", "-trace=x app", "--output-proctable + app",
                              "--output-proctable app", "--fwd-environment true -n 1 app"}) {
    EXPECT_THAT(plan(command).programs.at(0).arguments, ElementsAre("app")) << command;
  }
}

TEST(CommandLine, TakesAnAgentFromAVariableOnlyIfItExists) {
  EXPECT_THAT(plan("app", {{"OMPI_MCA_orte_fork_agent", "/bin/sh -e"}}).programs.at(0).arguments,
              ElementsAre("/bin/sh", "-e", "app"));
  const Invocation missing = invoke_mpirun("app", {{"OMPI_MCA_orte_fork_agent", "/no/such"}});
  EXPECT_THAT(missing.job.value().programs.at(0).arguments, ElementsAre("app"));
  EXPECT_THAT(missing.warnings, ElementsAre(HasSubstr("/no/such is not found")));
}

TEST(CommandLine, OnlyNotesAVariableThatItCannotUse) {
  const Invocation invocation = invoke_mpirun("app", {{"MPIEXEC_TIMEOUT", "soon"}});
  EXPECT_THAT(invocation.warnings, ElementsAre(HasSubstr("MPIEXEC_TIMEOUT is ignored")));
  EXPECT_THAT(invoke_mpirun("a : -env MPIEXEC_TIMEOUT 5 b").warnings,
              ElementsAre(HasSubstr("set it for the job")));
  EXPECT_THAT(invoke_mpirun("--mca orte_anything 1 app").warnings,
              ElementsAre(HasSubstr("orte_anything has no meaning")));
}

TEST(CommandLine, TurnsOptionsIntoSettings) {
  EXPECT_EQ(plan("--mca btl tcp,self app", {{"OMPI_MCA_btl", "vader"}}).environment.at("PLAIT_TRANSPORTS"),
            "tcp");
  EXPECT_EQ(plan("-env I_MPI_FABRICS shm:tcp app").environment.at("PLAIT_TRANSPORTS"), "shm,tcp");
  EXPECT_EQ(plan("-iface ib0 app").environment.at("PLAIT_TCP_INTERFACES"), "ib0");
  EXPECT_EQ(plan("--profile app").environment.at("PLAIT_PROFILE"), "1");
}

TEST(CommandLine, TranslatesEachProgramsForeignSettings) {
  const char* command = "-env I_MPI_FABRICS tcp one : -env I_MPI_ADJUST_BCAST 1 two";
  const Invocation invocation = invoke_mpirun(command, {{"I_MPI_FABRICS", "shm:tcp"}});
  const JobPlan job = invocation.job.value();
  EXPECT_EQ(job.environment.at("PLAIT_TRANSPORTS"), "shm,tcp");
  EXPECT_EQ(job.programs.at(0).variables.at("PLAIT_TRANSPORTS"), "tcp");
  EXPECT_THAT(invocation.warnings, ElementsAre(HasSubstr("I_MPI_ADJUST_BCAST has no meaning")));
  EXPECT_FALSE(
      plan(command, {{"PLAIT_TRANSPORTS", "shm"}}).programs.at(0).variables.contains("PLAIT_TRANSPORTS"));
}

TEST(CommandLine, FillsThePlan) {
  const JobPlan job = plan(
      "--tag-output --output-filename out --timeout 1.5 --abi mpich --dry-run --stdin none "
      "--wdir run one : two : -wdir /tmp three");
  EXPECT_EQ(job.output.tag, OutputTag::open_mpi);
  EXPECT_EQ(job.output.folder, "out");
  EXPECT_EQ(job.timeout, std::chrono::milliseconds(1500));
  EXPECT_EQ(job.abi, AbiChoice::mpich);
  EXPECT_TRUE(job.dry_run);
  EXPECT_EQ(job.stdin_rank, -1);
  EXPECT_EQ(job.programs.at(1).directory, "/home/user/run");
  EXPECT_EQ(job.programs.at(2).directory, "/tmp");
  EXPECT_EQ(plan("-l app").output.tag, OutputTag::hydra);
}

TEST(CommandLine, AsksForBinding) {
  const BindingRequest binding = plan(
                                     "--map-by ppr:2:Socket:PE=2 --bind-to core:overload-allowed "
                                     "--report-bindings --gpus-per-rank 1 app")
                                     .binding;
  EXPECT_EQ(binding.map_by, Level::socket);
  EXPECT_EQ(binding.bind_to, Level::core);
  EXPECT_EQ(binding.cores_per_rank, 2);
  EXPECT_EQ(binding.gpus_per_rank, 1);
  EXPECT_TRUE(binding.report);
  EXPECT_EQ(plan("--bysocket app").binding.map_by, Level::socket);
  EXPECT_EQ(plan("-bycore app").binding.map_by, Level::core);
  EXPECT_EQ(plan("-bind-to-socket app").binding.bind_to, Level::socket);
  EXPECT_EQ(plan("--map-by :OVERSUBSCRIBE app").binding.map_by, Level::automatic);
}

TEST(CommandLine, TakesWhatIsLeftOpenFromVariables) {
  EXPECT_EQ(plan("app", {{"I_MPI_PIN", "off"}}).binding.bind_to, Level::none);
  EXPECT_EQ(plan("--bind-to core app", {{"I_MPI_PIN", "off"}}).binding.bind_to, Level::core);
  EXPECT_EQ(plan("--mca hwloc_base_binding_policy numa app").binding.bind_to, Level::numa);
  EXPECT_EQ(plan("app", {{"OMP_NUM_THREADS", "4,2"}, {"SLURM_CPUS_PER_TASK", "8"}}).binding.threads_per_rank,
            4);
  EXPECT_EQ(plan("app", {{"SLURM_CPUS_PER_TASK", "8"}}).binding.threads_per_rank, 8);
  EXPECT_EQ(plan("-x OMP_NUM_THREADS=3 app", {{"OMP_NUM_THREADS", "1"}}).binding.threads_per_rank, 3);
  EXPECT_EQ(plan("app", {{"MPIEXEC_TIMEOUT", "9"}}).timeout, std::chrono::seconds(9));
}

TEST(CommandLine, SaysWhatItIgnores) {
  EXPECT_THAT(invoke_mpirun("--oversubscribe --allow-run-as-root -genvall app").warnings, IsEmpty());
  EXPECT_THAT(
      invoke_mpirun("--prefix /opt --mca coll_tuned_priority 9 app").warnings,
      ElementsAre(HasSubstr("--prefix has no meaning"), HasSubstr("coll_tuned_priority has no meaning")));
}

TEST(CommandLine, ExplainsMistakes) {
  const std::pair<const char*, const char*> cases[] = {
      {"--hostfiel h app", "unknown option --hostfiel; did you mean --hostfile?"},
      {"-ilp64 app", "-ilp64 is not supported. Build the program"},
      {"-configfile /no/job", "cannot read '/no/job'"},
      {"--prepend-env PATH /bin app", "as in PATH[:]"},
      {"-n", "-n must be followed by N"},
      {"-n app", "-n is 'app', but must be a whole number"},
      {"-n 0 app", "-n is '0'"},
      {"-n 2", "there is no program to run"},
      {"", "there is no program to run"},
      {"app :", "no program to run after the colon"},
      {"--mca btl", "--mca must be followed by NAME VALUE"},
      {"--dry-run=1 app", "--dry-run takes no value"},
      {"--hostfile= app", "empty file name"},
      {"--host a:b app", "--host: the slot count is 'b'"},
      {"--bind-to cores app", "--bind-to is 'cores', but must be"},
      {"--map-by ppr:2 app", "ppr:N:OBJECT"},
      {"--map-by core:wide app", "wide"},
      {"--map-by core:PE=0 app", "PE is '0'"},
      {"--launcher pigeon app", "--launcher is 'pigeon'"},
      {"--timeout soon app", "a number of seconds"},
      {"-n 2 --stdin 2 app", "the last rank is 1"}};
  for (const auto& [command, message] : cases) EXPECT_THAT(plan_refusal(command), HasSubstr(message));
}

}  // namespace
}  // namespace plait
