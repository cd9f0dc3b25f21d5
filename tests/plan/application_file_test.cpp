#include "launcher/plan/application_file.hpp"

#include "launcher/plan/plan_job.hpp"
#include "tests/plan/planning.hpp"

namespace plait {
namespace {

// Each rank's host and its program's words, as in "a:one|x b:two".
std::string ranks_of(const JobPlan& job) {
  std::vector<std::string> ranks(job.size);
  for (const HostPlan& host : job.hosts) {
    for (const RankPlan& rank : host.ranks) {
      ranks.at(rank.rank) = host.name + ':' + join(job.programs.at(rank.program).arguments, "|");
    }
  }
  return join(ranks, " ");
}

Invocation with_file(std::string_view text, std::string_view option = "--app", std::string_view rest = "",
                     const Environment& environment = {}) {
  const TextFile file(text);
  return invoke_mpirun(fmt::format("{} {} {}", option, file.path(), rest), environment);
}

JobPlan plan_of_file(std::string_view text, std::string_view option = "--app", std::string_view rest = "") {
  return with_file(text, option, rest).job.value();
}

TEST(ApplicationFile, GivesTheSameJobHoweverItIsSaved) {
  for (const char* text :
       {"-n 1 -host a one x\n-n 2 -host b:2 two\n", "-n 1 -host a one x\r\n-n 2 -host b:2 two",
        "\xEF\xBB\xBF# two programs\r\n\r\n\t-n\t1  -host a one x # first\r-n 2 -host b:2 two  \n\n",
        "-n 1 \\\n  -host a\\  \r\n one x\n-np 2 -H b:2 -- two\\", "-n 1 -host a one x : -n 2 -host b:2 two",
        "-n 1 -host a one x :\n: -n 2 -host b:2 two :\n", "-n 1 -host a : one x\n-n 2 -host b:2 : two\n",
        "-n '1' -host \"a\" o'ne' x\n-n 2 -host b:2 two"}) {
    EXPECT_EQ(ranks_of(plan_of_file(text)), "a:one|x b:two b:two") << text;
  }
}

TEST(ApplicationFile, QuotesAsAShellDoesAndExpandsNothing) {
  EXPECT_THAT(
      plan_of_file(R"(app "a b" 'c "d"' e\ f "" "#" g#h $HOME * "i\"j" k\n '\')").programs.at(0).arguments,
      ElementsAre("app", "a b", "c \"d\"", "e f", "", "#", "g#h", "$HOME", "*", "i\"j", "k\\n", "\\"));
}

TEST(ApplicationFile, TakesOptionsForTheWholeJob) {
  const JobPlan job = plan_of_file("-genv A 1 -hosts a,b -ppn 1\n-n 1 -env B 2 one\n-n 1 -wdir /x two\n",
                                   "-env B 3 -configfile", "-wdir /y");
  EXPECT_EQ(ranks_of(job), "a:one b:two");
  EXPECT_EQ(job.programs.at(0).variables, (Environment{{"A", "1"}, {"B", "2"}}));
  EXPECT_EQ(job.programs.at(1).variables, (Environment{{"A", "1"}, {"B", "3"}}));
  EXPECT_EQ(job.programs.at(0).directory, "/y");
  EXPECT_EQ(job.programs.at(1).directory, "/x");
  EXPECT_EQ(ranks_of(plan_of_file("-hosts a,b\n", "-configfile", "app")), "a:app b:app");
}

TEST(ApplicationFile, TakesHostsAndCountsFromTheCommandLine) {
  const TextFile hosts("a\nb\na\nc\n");
  EXPECT_EQ(ranks_of(plan_of_file("-n 3 one\n-n 1 two\n", "-machinefile " + hosts.path() + " --app")),
            "a:one b:one a:one c:two");
  EXPECT_EQ(ranks_of(plan_of_file("one\ntwo\n", "-H a,b,c --app")), "a:one b:two");
  EXPECT_EQ(ranks_of(plan_of_file("one\n", "-n 2 -H a,b,c --app")), "a:one b:one");
  EXPECT_EQ(ranks_of(plan_of_file("-H b two\n", "-H a one : --app", ": -H c three")), "a:one b:two c:three");
  EXPECT_THAT(with_file("-n 1 one\n-n 2 two\n", "-n 3 --app").warnings, IsEmpty());
  EXPECT_THAT(with_file("-n 1 one\n-n 2 two\n", "-n 8 --app").warnings,
              ElementsAre(HasSubstr("-n 8 is ignored")));
}

TEST(ApplicationFile, GivesEachLineItsOwnValue) {
  const JobPlan job = plan_of_file("-x V=1 one\n-x V=2 two\n");
  EXPECT_EQ(job.programs.at(0).variables.at("V"), "1");
  EXPECT_EQ(job.programs.at(1).variables.at("V"), "2");
}

TEST(ApplicationFile, NamesTheLineOfAMistake) {
  const std::pair<std::string, const char*> cases[] = {
      {"one\n\n-n two three\n", ":3: -n is 'two'"},
      {"one \\\n x\n--bogus two\n", ":3: unknown option --bogus"},
      {"-n 1 one 'x\n", ":1: the quote ' is not closed"},
      {"one\n-n", ":2: -n must be followed by N"},
      {"-n 4\none\n", ":1: there is a number of ranks, but no program"},
      {"\u2013n 4 one\n", ":1: '\\xe2\\x80\\x93' is a typographic"},
      {"one\n-configfile again\n", ":2: an application file cannot name another"},
      {std::string("\xFF\xFEo\0n\0e\0", 8), "is UTF-16"},
      {"# nothing\n", "lists no program"},
      {"-genv A 1\n", "there is no program to run"}};
  for (const auto& [text, message] : cases) {
    EXPECT_THAT(refusal([&text = text] { plan_of_file(text); }), HasSubstr(message));
  }
  EXPECT_THAT(refusal([] { plan_of_file("one\n", "--app", "two"); }),
              HasSubstr("'two' follows an application file"));
  std::string many;
  for (std::size_t count = 0; count <= max_listed_programs; ++count) many += "x\n";
  EXPECT_THAT(refusal([&] { plan_of_file(many); }), HasSubstr(":65537: there are more than the limit"));
}

TEST(ParameterFile, SetsWhatNothingElseDoes) {
  const char* text =
      "# site\r\n-x A=1 -x B=1 --mca plm_rsh_agent \"ssh -x\"\r\n-x A=2\nplm = tm\nmca_base_env_list=C=3\n";
  const Invocation invocation = with_file(text, "-x B=4 --tune", "app", {{"OMPI_MCA_plm", "rsh"}});
  EXPECT_THAT(invocation.warnings, IsEmpty());
  const Environment environment = invocation.job.value().environment;
  EXPECT_THAT(environment,
              testing::IsSupersetOf(Environment{
                  {"A", "2"}, {"B", "4"}, {"C", "3"}, {"PLAIT_SSH", "ssh -x"}, {"PLAIT_LAUNCHER", "ssh"}}));
  EXPECT_EQ(with_file(text, "--mca mca_base_param_files", "app").job.value().environment.at("PLAIT_LAUNCHER"),
            "pbs");
}

TEST(ParameterFile, IsIgnoredWholeIfItCannotBeRead) {
  const Invocation invocation = with_file("-x A=1\n-n 4\n", "-am", "app");
  EXPECT_THAT(invocation.warnings, ElementsAre(HasSubstr(":2: '-n' is not -x or --mca")));
  EXPECT_FALSE(invocation.job.value().environment.contains("A"));
  EXPECT_THAT(with_file("btl_tcp_links = many\n", "--tune", "app").warnings,
              ElementsAre(HasSubstr("btl_tcp_links")));
  EXPECT_THAT(invoke_mpirun("-tune /no/tuning.dat app").warnings, ElementsAre(HasSubstr("/no/tuning.dat")));
}

JobPlan plan_of_mpirun_rsh(const std::string& command) {
  CommandLine line = parse_command_line("/opt/bin/mpirun_rsh", split(command, " "), {});
  return plan_job(line, fake_machine()).job.value();
}

TEST(MpirunRsh, TakesHostsAndVariablesBeforeTheProgram) {
  const JobPlan job = plan_of_mpirun_rsh("-ssh -export -np 3 a b a V=1 W=x=y ./app U=2 :");
  EXPECT_EQ(ranks_of(job), "a:./app|U=2|: b:./app|U=2|: a:./app|U=2|:");
  EXPECT_EQ(job.programs.at(0).variables, (Environment{{"V", "1"}, {"W", "x=y"}}));
  EXPECT_EQ(ranks_of(plan_of_mpirun_rsh("-np 1 ./app x")), "head.lab:./app|x");
  EXPECT_EQ(plan_of_mpirun_rsh("-rsh -np 1 a app").environment.at("PLAIT_SSH"), "rsh");
  EXPECT_TRUE(plan_of_mpirun_rsh("-show -np 1 a app").dry_run);
  EXPECT_THAT(refusal([] { plan_of_mpirun_rsh("-np 1 a V=1"); }), HasSubstr("usage: mpirun_rsh"));
  EXPECT_THAT(refusal([] { plan_of_mpirun_rsh("-np 4 a b ./app"); }),
              HasSubstr("2 hosts stand before ./app"));
}

TEST(MpirunRsh, ReadsItsFiles) {
  const TextFile hosts("a\nb\na\n");
  const TextFile programs("-n 2 : one x\n-n 1 : two\n");
  EXPECT_EQ(ranks_of(plan_of_mpirun_rsh("-np 3 -hostfile " + hosts.path() + " app x y z")),
            "a:app|x|y|z b:app|x|y|z a:app|x|y|z");
  EXPECT_EQ(ranks_of(plan_of_mpirun_rsh("-config " + programs.path() + " a b c")), "a:one|x b:one|x c:two");
}

}  // namespace
}  // namespace plait
