// Command lines, each with the host and the cores that every rank gets.

#include <cstdlib>

#include "launcher/plan/cores/host_binding.hpp"
#include "launcher/plan/cores/topology.hpp"
#include "launcher/plan/hosts/rank_file.hpp"
#include "tests/plan/planning.hpp"

namespace plait {
namespace {

struct Placement {
  std::string_view command;  // NAME=VALUE words, and then mpirun's arguments; FILE stands for `file`
  std::string_view places;   // as `a:0 b:2-3`, without the host if it is this one
  std::string_view note;     // a part of the only one, or of the refusal
  std::string_view file;
};

class SyntheticHosts {
 public:
  explicit SyntheticHosts(const char* description) { setenv("HWLOC_SYNTHETIC", description, 1); }
  SyntheticHosts(const SyntheticHosts&) = delete;
  ~SyntheticHosts() { unsetenv("HWLOC_SYNTHETIC"); }

  static void expect(std::initializer_list<Placement> rows) {
    for (const Placement& row : rows) {
      std::vector<std::string> notes;
      std::string places = "refused";
      try {
        places = run(row, notes);
      } catch (const Error& error) {
        notes = {error.what()};
      }
      EXPECT_EQ(places, row.places) << row.command;
      if (row.note.empty()) {
        EXPECT_THAT(notes, IsEmpty()) << row.command;
      } else {
        EXPECT_THAT(notes, ElementsAre(HasSubstr(std::string(row.note)))) << row.command;
      }
    }
  }

 private:
  static Invocation invoke(const Placement& row) {
    const TextFile file(row.file);
    Environment environment = {{"HWLOC_SYNTHETIC", "set"}};
    std::vector<std::string> arguments;
    for (std::string& word : split(row.command, " ")) {
      if (word.ends_with("FILE")) word.replace(word.size() - 4, 4, file.path());
      if (arguments.empty() && !word.starts_with('-')) {
        environment[word.substr(0, word.find('='))] = word.substr(word.find('=') + 1);
      } else {
        arguments.push_back(word);
      }
    }
    arguments.emplace_back("app");
    Machine machine = fake_machine();
    machine.count = [](Level level) {
      return static_cast<int>(group_by(load_topology(true).cpus, level).size());
    };
    machine.count_listed = count_listed_parts;
    return plan_job(arguments, environment, machine);
  }

  static std::string run(const Placement& row, std::vector<std::string>& notes) {
    const Invocation invocation = invoke(row);
    const JobPlan& job = invocation.job.value();
    notes = invocation.warnings;
    std::vector<std::string> places(job.size);
    for (const HostPlan& host : job.hosts) {
      const HostResources resources =
          bind_host(host, job.binding, job.environment, CoreClaims(fmt::format("plait-test-{}", getpid())));
      notes.insert(notes.end(), resources.warnings.begin(), resources.warnings.end());
      for (std::size_t i = 0; i < host.ranks.size(); ++i) {
        places[host.ranks[i].rank] =
            (host.is_local ? "" : host.name + ':') + cpus_in(resources.ranks[i].description);
      }
    }
    return join(places, " ");
  }

  // The kernel's numbers, and then in brackets the claimed core if there are idle ones too.
  static std::string cpus_in(const std::string& description) {
    const std::size_t claim = description.find(", of which it claims ");
    const std::string cpus = split(description.substr(0, claim), " )").back();
    if (cpus == "bound") return "-";
    return claim == description.npos ? cpus : fmt::format("{}[{}]", cpus, split(description, " ").back());
  }
};

constexpr const char* two_sockets = "package:2 numa:1 l3:2 core:2 pu:1";
constexpr const char* two_threads = "package:2 numa:1 core:2 pu:2(indexes=0,4,1,5,2,6,3,7)";

TEST(Mapping, ByEveryLevel) {
  SyntheticHosts(two_sockets)
      .expect({
          {"-n 4 --map-by l3cache", "0-1 2-3 4-5 6-7"},
          {"-n 2 --map-by L3 --bind-to core", "0 2"},
          {"--map-by ppr:1:l3cache", "0-1 2-3 4-5 6-7"},
          {"-n 2 --map-by l2cache", "0 1"},
          {"-n 2 --map-by socket --bind-to l3cache", "0-1 4-5"},
          {"-n 4 --map-by socket --bind-to l3cache", "0-1 4-5 2-3 6-7"},
          {"--map-by ppr:2:socket", "0-3 0-3 4-7 4-7"},
          {"-n 3 --map-by ppr:2:socket --bind-to core", "0 1 4"},
          {"--map-by ppr:2:package:PE=2", "0-1 2-3 4-5 6-7"},
          {"--npersocket 2 --bind-to core", "0 1 4 5"},
          {"--ppr 1:numa", "0-3 4-7"},
          {"-n 4 --map-by socket --bind-to core", "0 4 1 5"},
          {"-n 2 --map-by dist:span", "0-3 4-7", "maps by NUMA domain"},
          {"-n 2 --map-by core:2", "0-1 2-3"},
          {"-n 3 -bind-to core -map-by core:2", "0 2 4"},
          {"-n 2 -bind-to l3cache:2", "0-3 4-7"},
          {"-n 2 -bind-to core:3", "0-2 3-5"},
          {"-n 1 --bind-to board", "-"},
          {"-n 1 --bind-to gpu1", "refused", "cannot choose cores by a device"},
          {"-n 1 --map-by core:wide", "refused", "unknown modifier 'wide'"},
          {"-n 1 --bind-to core x : -n 1 --bind-to socket", "0-3 4-7",
           "--bind-to socket holds for the earlier"},
          {"-n 1 --cpu-bind list:0 x : -n 1 --bind-to none", "- -", "--bind-to none holds for the earlier"},
          {"-n 1 --bind-to core x : -n 1 --bind-to core", "0 1"},
          {"-n 4 -map-by socket:2 -bind-to core", "0 1 2 3"},
          {"-n 6 -map-by core:2 -bind-to core", "0 2 4 6 1 3"},
          {"--map-by ppr:2:socket:4", "refused", "write PE=n"},
          {"--map-by core:2:PE=4", "refused", "write PE=n"},
      });
}

TEST(Mapping, OverHosts) {
  SyntheticHosts(two_sockets)
      .expect({
          {"-H a:4,b:4 -n 4 --map-by socket:span", "a:0-3 a:4-7 b:0-3 b:4-7"},
          {"-H a:4,b:1 -n 6 --map-by socket:span --bind-to none", "a:- a:- a:- a:- a:- b:-"},
          {"-H a:2,b:2 --rank-by node --bind-to core", "a:0 b:0 a:1 b:1"},
          {"-H a:2,b:2 --map-by node --rank-by slot --bind-to core", "a:0 a:1 b:0 b:1"},
          {"-H a:2,b:2 --prtemca rmaps_default_mapping_policy node --bind-to none", "a:- b:- a:- b:-"},
          {"PRTE_MCA_rmaps_default_mapping_policy=node -H a:2,b:2 --bind-to none", "a:- b:- a:- b:-"},
          {"PRTE_MCA_rmaps_default_mapping_policy=node -H a:2,b:2 --map-by core", "a:0 a:1 b:0 b:1"},
          {"-H localhost:2,a,b --map-by node:NOLOCAL --bind-to none", "a:- b:-"},
          {"-hosts localhost,a -nolocal -n 2 --bind-to none", "a:- a:-"},
          {"--nolocal", "refused", "--nolocal leaves no host but head.lab"},
          {"-H a:2 --display-allocation --bind-to none", "a:- a:-", "a has 2 slots"},
      });
}

TEST(Mapping, ByAVariableGivesWayToOptions) {
  SyntheticHosts(two_sockets)
      .expect({
          {"PRTE_MCA_rmaps_default_mapping_policy=slot:PE=2 -n 2 --cpus-per-rank 4", "0-3 4-7"},
          {"PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe -n 9 --nooversubscribe", "refused",
           "room for 8"},
          {"OMPI_MCA_rmaps_base_no_oversubscribe=1 -H a -n 2 --oversubscribe --bind-to none", "a:- a:-"},
          {"HYDRA_BINDING=socket -n 2 --map-by slot:PE=2", "0-1 2-3"},
          {"HYDRA_BINDING=user:0,1 -n 2 --cpus-per-rank 4", "0-3 4-7"},
          {"HYDRA_BINDING=rr -n 2 --map-by socket", "0-3 4-7"},
          {"OMPI_MCA_orte_rankfile=FILE -n 1 --bind-to none", "a:-", "", "rank 0=a slot=3"},
          {"OMPI_MCA_rmaps_base_mapping_policy=core -H a:2,b --prtemca rmaps_default_mapping_policy node "
           "--bind-to none",
           "a:- b:- a:-"},
      });
}

TEST(Mapping, ByAVariableNeverStopsAJob) {
  SyntheticHosts(two_sockets)
      .expect({
          {"OMPI_MCA_rmaps_base_n_pernode=1 -n 2 --bind-to core", "0 1",
           "OMPI_MCA_rmaps_base_n_pernode is ignored, since"},
          {"OMPI_MCA_rmaps_base_no_schedule_local=1 -n 1 --bind-to core", "0",
           "no_schedule_local is ignored, since"},
          {"OMPI_MCA_orte_rankfile=FILE -n 2 --bind-to core", "0 1", "no line for rank 1", "rank 0=a slot=3"},
          {"PRTE_MCA_prte_default_hostfile=FILE -n 1 --bind-to core", "0", "", "# no hosts"},
          {"OMPI_MCA_rmaps_base_mapping_policy=node OMPI_MCA_rmaps_base_no_oversubscribe=1 -H a,b -n 3 "
           "--bind-to none",
           "a:- b:- a:-", "no_oversubscribe is ignored"},
          {"PRTE_MCA_prte_default_hostfile=/no/such -n 1 --bind-to core", "0", "cannot read '/no/such'"},
      });
}

// The cases of Open MPI's manual.
TEST(Mapping, ThenRanking) {
  SyntheticHosts(two_sockets)
      .expect({
          {"-H a,b --map-by ppr:2:socket --bind-to core --rank-by core", "a:0 a:1 a:4 a:5 b:0 b:1 b:4 b:5"},
          {"-H a,b --map-by ppr:2:socket --bind-to core --rank-by socket", "a:0 a:4 a:1 a:5 b:0 b:4 b:1 b:5"},
          {"-H a,b --map-by ppr:2:socket --bind-to core --rank-by socket:span",
           "a:0 a:4 b:0 b:4 a:1 a:5 b:1 b:5"},
          {"-H a,b --map-by ppr:2:package --bind-to core --rank-by span", "a:0 a:4 b:0 b:4 a:1 a:5 b:1 b:5"},
          {"-n 4 --map-by package --bind-to core --rank-by fill", "0 1 4 5"},
          {"-n 4 --map-by package --bind-to core --rank-by slot", "0 4 1 5"},
          {"-n 2 --bind-to core --rank-by colour", "0 1", "--rank-by is ignored"},
      });
}

TEST(Mapping, KeepsTheOrderOfMachineFiles) {
  constexpr std::string_view lines = "a\nb\na\nb:2\n";
  SyntheticHosts("core:1 pu:1")
      .expect({
          {"--bind-to none -machinefile FILE", "a:- b:- a:- b:- b:-", "", lines},
          {"--bind-to none -f FILE -n 7", "a:- b:- a:- b:- b:- a:- b:-", "", lines},
          {"--bind-to none -f FILE -n 1 x : -n 2", "a:- b:- a:-", "", lines},
          {"--bind-to none -f FILE -ppn 2", "a:- a:- b:- b:-", "", lines},
          {"--bind-to none --hostfile FILE", "a:- a:- b:- b:- b:-", "", lines},
          {"--bind-to none --hostfile FILE --map-by seq", "a:- b:- a:- b:-", "", lines},
          {"--bind-to none --map-by seq:file=FILE -n 3", "a:- b:- a:-", "", lines},
          {"--bind-to none --hostfile FILE --mca rmaps seq", "a:- b:- a:- b:-", "", lines},
          {"SLURM_HOSTFILE=FILE --bind-to none", "a:- b:- a:- b:- b:-", "", lines},
          {"HYDRA_HOST_FILE=FILE --bind-to none", "a:- b:- a:- b:- b:-", "", lines},
          {"--default-hostfile FILE --bind-to none", "a:- a:- b:- b:- b:-", "", lines},
          {"--bind-to none -f FILE", "- a:- -", "", "localhost\na\nhead-ib\n"},
          {"--bind-to none -hosts a,b,a", "a:- b:- a:-"},
      });
}

TEST(Mapping, NotesABareNameThatLeavesCoresIdle) {
  SyntheticHosts("core:2 pu:1")
      .expect({
          {"--bind-to none --hostfile FILE", "-", "gives no count for localhost", "localhost"},
          {"--bind-to none --hostfile FILE", "a:- b:-", "gives no count for a", "a\nb"},
          {"--bind-to none --hostfile FILE", "a:- a:-", "", "a\na"},
          {"--bind-to none --hostfile FILE", "a:-", "", "a slots=1"},
          {"--bind-to none --hostfile FILE -n 2", "a:- a:-", "", "a"},
          {"OMP_NUM_THREADS=2 --hostfile FILE", "a:0-1", "", "a"},
      });
}

TEST(Mapping, CountsHostsInTheAllocation) {
  constexpr std::string_view lines = "a:2\nb:1\nc:1\n";
  SyntheticHosts("core:1 pu:1")
      .expect({
          {"SLURM_JOB_NODELIST=a,b --bind-to none --host +n1", "b:-"},
          {"--bind-to none --hostfile FILE --host +n0,+n2:2", "a:- a:- c:- c:-", "", lines},
          {"--bind-to none --default-hostfile FILE --host b x : --host +e:1 y : --host +e", "b:- a:- a:- c:-",
           "", lines},
          {"SLURM_JOB_NODELIST=a,b --bind-to none --hostfile FILE", "b:- b:- a:-", "", "+n1 slots=2\n+e"},
          {"SLURM_JOB_NODELIST=a,b --host +n2", "refused",
           "+n2 is past the end of the allocation, which has 2 hosts"},
          {"SLURM_JOB_NODELIST=a,b --host +e:3", "refused", "the allocation has 2 left"},
          {"--bind-to none --hostfile FILE -n 1 --host +e:1 x : -n 1 --host +e:1", "a:- b:-", "", lines},
          {"--host +x", "refused", "'+x' is not of the form"},
      });
}

TEST(Mapping, FollowsARankFile) {
  constexpr std::string_view lines =
      "rank 1=b slot=0:0,1\nrank 0=a slot=1:0-2\nrank 2=a slot=1-2\nrank 3=b\n";
  SyntheticHosts(two_sockets)
      .expect({
          {"--rankfile FILE", "a:4-6 b:0-1 a:1-2 b:-", "", lines},
          {"-H a,b,c -rf FILE -n 2", "a:4-6 b:0-1", "", lines},
          {"--map-by rankfile:FILE=FILE -n 1 x : -n 2", "a:4-6 b:0-1 a:1-2", "", lines},
          {"OMPI_MCA_orte_rankfile=FILE -n 1", "a:4-6", "", lines},
          {"-H a -rf FILE -n 2", "a:4-6 b:0-1", "puts ranks on b, which is not among", lines},
          {"-rf FILE -n 5", "refused", "no line for rank 4", lines},
          {"-H a,b -rf FILE", "b:4-7 a:0,4 a:0-3", "",
           "rank 0=+n1 slot=1:*\nrank 1=+n0 slot=0:0;1:0\nrank 2=a slot=S0"},
          {"-rf FILE", "a:7", "the job has only cores 0-7", "rank 0=a slot=7-8"},
          {"-rf FILE", "refused", "rank 0: its host: '$(id)' is not a host name", "rank 0=$(id) slot=0"},
      });
  SyntheticHosts(two_threads)
      .expect({
          {"-rf FILE", "a:1,5", "", "rank 0=a slot=1"},
          {"-rf FILE --use-hwthread-cpus", "a:4", "", "rank 0=a slot=1"},
          {"-rf FILE --mca rmaps_rank_file_physical 1", "a:2,6", "", "rank 0=a slot=6"},
      });
}

TEST(RankFile, IsReadAsEditorsSaveIt) {
  for (const char* text : {"rank 0=a slot=1:2\r\n", "\xEF\xBB\xBFrank 0=a slot=1:2",
                           "\n\tRANK\t0 = a\tSlot = 1 : 2 # one\n\n"}) {
    const std::vector<RankPlace> places = parse_rank_file(text, "ranks");
    ASSERT_EQ(places.size(), 1U) << text;
    EXPECT_EQ(places[0].host, "a");
    EXPECT_THAT(places[0].cpus, ElementsAre(testing::FieldsAre(CpuRange::Numbering::logical, 2, 2, 1)))
        << text;
  }
}

TEST(RankFile, NamesTheLineAndTheCause) {
  const std::pair<const char*, const char*> cases[] = {
      {"rank 0=b slot=0", "ranks:2: rank 0 is listed twice"},
      {"rank x=b slot=0", "ranks:2: the rank is 'x'"},
      {"rank 1=b slot=3-1", "ranks:2: '3-1' is not a number"},
      {"rank 1=b slot=1 2", "ranks:2: '1 2' is not a number"},
      {"rank 1=b slot=", "ranks:2: 'rank 1=b slot=' is not of the form"},
      {"b slots=4", "ranks:2: 'b slots=4' is not of the form"},
      {"rank 2=b slot=0", "ranks has no line for rank 1"}};
  for (const auto& [line, cause] : cases) {
    EXPECT_THAT(
        refusal([text = fmt::format("rank 0=a slot=0\n{}", line)] { parse_rank_file(text, "ranks"); }),
        HasSubstr(cause));
  }
}

TEST(Pinning, ToListsOfCpus) {
  SyntheticHosts(two_sockets)
      .expect({
          {"--cpu-set 2,3,5 --bind-to core", "2 3 5"},
          {"-n 2 --map-by pe-list=0,1", "0-1 0-1"},
          {"--cpu-set 0-2 --map-by ppr:1:core", "0 1 2"},
          {"--cpu-set 2,2,3", "2-3 2-3"},
          {"I_MPI_PIN_PROCESSOR_EXCLUDE_LIST=0-5", "6 7"},
          {"-n 3 --cpu-set 2-3", "2-3 2-3 2-3"},
          {"-n 1 --cpu-set 2-3 --bind-to none", "2-3"},
          {"-n 1 --cpu-set 4-7 --bind-to socket", "4-7"},
          {"-n 3 --bind-to cpu-list:ordered --cpu-list 5,0,2", "5 0 2"},
          {"-n 2 --map-by pe-list=6,1:ordered", "6 1"},
          {"-n 3 -bind-to user:0+2,5", "0,2 5 0,2", "has 3 ranks, but CPUs are listed for 2"},
          {"-n 2 -bind-to user:0,9", "0 -", "the job has only cores 0-7"},
          {"--cpu-set 3-", "refused", "--cpu-set is no list of cores: '3-' is not a number"},
          {"HYDRA_BINDING=socket -n 2", "0-3 4-7"},
          {"HYDRA_BINDING=ib0 -n 1 --map-by core", "0", "HYDRA_BINDING is ignored"},
          {"-n 1 --bind-to core -membind interleave:0,1", "0", "put numactl before the program"},
      });
}

TEST(Pinning, AsIntelMpiDoes) {
  SyntheticHosts(two_threads)
      .expect({
          {"I_MPI_PIN_DOMAIN=socket -n 2", "0-1,4-5 2-3,6-7"},
          {"I_MPI_PIN_DOMAIN=auto OMP_NUM_THREADS=1 -n 2", "0-1,4-5 2-3,6-7"},
          {"I_MPI_PIN_DOMAIN=omp OMP_NUM_THREADS=1 -n 2", "0,4 2,6"},
          {"I_MPI_PIN_DOMAIN=omp:compact OMP_NUM_THREADS=2 -n 2", "0-1,4-5 2-3,6-7"},
          {"I_MPI_PIN_DOMAIN=socket I_MPI_PIN_ORDER=scatter -n 3", "0-1,4-5 2-3,6-7 0-1,4-5"},
          {"I_MPI_PIN_DOMAIN=core -n 4", "0,4 1,5 2,6 3,7"},
          {"I_MPI_PIN_DOMAIN=core I_MPI_PIN_ORDER=scatter -n 4", "0,4 2,6 1,5 3,7"},
          {"I_MPI_PIN_DOMAIN=2 I_MPI_PIN_ORDER=compact -n 2", "0,4 1,5"},
          {"I_MPI_PIN_DOMAIN=4:platform -n 2", "0-3 4-7"},
          {"I_MPI_PIN_DOMAIN=[55,aa] -n 2", "0,2,4,6 1,3,5,7"},
          {"I_MPI_PIN_DOMAIN=node -n 2", "- -"},
          {"I_MPI_PIN_DOMAIN=socket I_MPI_PIN=0 -n 1", "-"},
          {"I_MPI_PIN_DOMAIN=socket -n 1 --bind-to core", "0,4"},
          {"I_MPI_PIN_DOMAIN=socket I_MPI_PIN_PROCESSOR_LIST=7 -n 1", "0-1,4-5"},
          {"I_MPI_PIN_DOMAIN=wide OMP_NUM_THREADS=1 -n 1", "0,4", "I_MPI_PIN_DOMAIN is ignored"},
          {"I_MPI_PIN_PROCESSOR_LIST=4,6 -n 2", "4 6"},
          {"-genv I_MPI_PIN_PROCESSOR_LIST 1-3 -n 3", "1 2 3"},
          {"I_MPI_PIN_PROCESSOR_LIST=allcores:map=scatter -n 2", "0,4 2,6"},
          {"I_MPI_PIN_PROCESSOR_LIST=all:grain=2 OMP_NUM_THREADS=1 -n 1", "0,4", "list the CPUs"},
          {"I_MPI_PIN_PROCESSOR_EXCLUDE_LIST=0,4 OMP_NUM_THREADS=1 -n 2", "1,5 2,6"},
          {"-binding domain=sock;order=compact -n 2", "0-1,4-5 2-3,6-7"},
          {"-binding cell=unit;map=3,1 -n 2", "3 1"},
          {"-binding pin=off -n 1", "-"},
      });
}

TEST(Pinning, AsPalsAndHydraDo) {
  SyntheticHosts(two_threads)
      .expect({
          {"-n 2 --depth=2 --cpu-bind depth", "0-1 2-3"},
          {"-n 2 --depth 2 --cpu-bind verbose,core", "0-1,4-5 2-3,6-7"},
          {"-n 2 --cpu-bind list:1-2,5:7", "1-2,5 7"},
          {"-n 2 --cpu-bind mask:0x3:0xC0", "0-1 6-7"},
          {"-n 2 --cpu-bind none --mem-bind local", "- -"},
          {"-n 3 -bind-to rr", "0 1 2"},
          {"-n 3 -map-by core -bind-to hwthread", "0 1 2"},
          {"-n 3 --map-by slot --bind-to hwthread", "0 4 1"},
          {"PALS_CPU_BIND=depth PALS_DEPTH=2 -n 2", "0-1 2-3"},
          {"--cpu-bind wide", "refused", "--cpu-bind is 'wide'"},
      });
}

TEST(IdleCores, GoToRanksWhoseThreadsAreUnknown) {
  SyntheticHosts(two_sockets)
      .expect({
          {"-n 1", "0-7[0]"},
          {"-n 2", "0,2[0] 1,3[1]"},
          {"-H a:2,b:2", "a:0-3[0] a:4-7[4] b:0-3[0] b:4-7[4]"},
          {"-n 3", "0,2[0] 1,3[1] 4-5[4]"},
          {"-n 4", "0,2[0] 1,3[1] 4,6[4] 5,7[5]"},
          {"-n 5", "0 1 2 4 5"},
          {"OMP_NUM_THREADS=1 -n 2", "0 1"},
          {"-n 2 --bind-to core", "0 1"},
      });
}

}  // namespace
}  // namespace plait
