// Command lines as job scripts have them, in every dialect, and what each comes to.

#include <list>

#include "launcher/plan/plan_job.hpp"
#include "tests/plan/planning.hpp"

namespace plait {
namespace {

struct Script {
  const char* command;       // variables, mpirun's name and its arguments; @NAME and $NAME are defined below
  const char* outcome;       // the host of each rank, or "error: " and part of the message
  const char* setting = "";  // NAME=VALUE, which the last rank gets
  const char* note = "";     // part of the only note
};

using Macro = std::pair<std::string_view, std::string_view>;

constexpr Macro script_files[] = {
    {"@slots", "a slots=2\nb slots=2\n"},
    {"@counts", "a:2\nb:2\n"},
    {"@turns", "a\nb\na\nb\n"},
    {"@nodes", "a\na\nb\nb\n"},
    {"@ranks", "rank 0=b slot=0\nrank 1=a slot=0:1\nrank 2=b slot=1\n"},
    {"@programs", "# coupled run\n-n 1 -host a ./ocean\n-n 2 -host b -env ROLE air ./air in.nml\n"},
    {"@counted", "-np 3 ./ocean\n-np 1 ./air\n"},
    {"@rsh", "-n 1 : ./ocean\n-n 3 : ./air\n"},
    {"@tune", "-x OMP_PROC_BIND=true\n--mca rmaps_base_mapping_policy node\n"}};

constexpr Macro batch_jobs[] = {
    {"$slurm", "SLURM_JOB_ID=7 SLURM_JOB_NODELIST=n[1-2] SLURM_TASKS_PER_NODE=2(x2)"},
    {"$pbs", "PBS_NODEFILE=@nodes"}};

constexpr Script open_mpi_scripts[] = {
    {"mpirun -np 2 --allow-run-as-root --oversubscribe ./app", "head.lab head.lab"},
    {"mpirun -np 4 --hostfile @slots ./app", "a a b b"},
    {"mpirun -np 4 -hostfile @slots --map-by node --bind-to core ./app", "a b a b"},
    {"mpirun -np 4 --hostfile @turns ./app", "a a b b"},
    {"mpirun -np 4 -H a:2,b:2 -bind-to none -map-by slot -x NCCL_DEBUG=INFO -mca pml ob1 python train.py",
     "a a b b", "NCCL_DEBUG=INFO"},
    {"LD_LIBRARY_PATH=/opt/lib mpirun -np 2 -H a,b -x LD_LIBRARY_PATH -x UCX_* ./app", "a b",
     "LD_LIBRARY_PATH=/opt/lib"},
    {"mpirun -np 2 -H a,b --mca btl_tcp_if_include eth0 ./app", "a b", "PLAIT_TCP_INTERFACES=eth0"},
    {"mpirun -np 2 -H a,b --mca plm_rsh_args -p2222 --mca plm_rsh_no_tree_spawn 1 ./app", "a b",
     "PLAIT_SSH_ARGS=-p2222"},
    {"mpirun -np 2 -H a,b --mca plm_rsh_agent /etc/mpi/exec.sh ./app", "a b", "PLAIT_SSH=/etc/mpi/exec.sh"},
    {"mpirun -H a,b --mca mca_base_env_list A=1;B=2 ./app", "a b", "B=2"},
    {"mpirun -H a,b --mca orte_base_help_aggregate 0 --mca btl_base_warn_component_unused 0 ./app", "a b"},
    {"mpirun -H a,b --mca coll_hcoll_enable 0 ./app", "a b", "", "PLAIT_ALGORITHMS"},
    {"mpirun -H a,b --prefix /opt/openmpi ./app", "a b", "", "--prefix has no meaning"},
    {"mpirun -H a,b --noprefix --leave-session-attached -q ./app", "a b"},
    {"mpirun -H a,b --debug-daemons ./app", "a b", "", "--dry-run shows"},
    {"mpirun -H a,b --preload-binary ./app", "a b", "", "Nothing is copied"},
    {"mpirun -H a,b --timeout 600 --get-stack-traces --report-state-on-timeout ./app", "a b"},
    {"mpirun -H a,b --with-ft ulfm ./app", "a b"},
    {"mpirun -H a,b --stream-buffering 0 ./app", "a b", "", "setvbuf"},
    {"mpirun -H a,b --xterm 0,1 ./app", "error: --xterm is not supported. Name the terminal"},
    {"mpirun -H a:2,b:2 --rank-by node ./app", "a b a b"},
    {"mpirun -H a:4,b:4 -n 4 --map-by socket:span ./app", "a a b b"},
    {"mpirun -H a:8,b:8 --map-by ppr:1:socket:PE=4 -x OMP_NUM_THREADS=4 ./app", "a a b b",
     "OMP_NUM_THREADS=4"},
    {"mpirun --hostfile @slots -npernode 1 --report-bindings --tag-output ./app", "a b"},
    {"mpirun --hostfile @turns --map-by seq ./app", "a b a b"},
    {"mpirun --rankfile @ranks ./app", "b a b"},
    {"mpirun -H head.lab,a,b -nolocal ./app", "a b"},
    {"mpirun --default-hostfile @slots --tune @tune ./app", "a b a b", "OMP_PROC_BIND=true"},
    {"mpirun --hostfile @slots --app @counted", "a a b b"},
    {"mpirun -H a,b -np 1 -x PART=1 ./ocean : -np 1 -x PART=2 ./air", "a b", "PART=2"},
    {"orterun -H a:2 -np 3 --nooversubscribe ./app", "error: 3 ranks do not fit"},
    {"prterun -H a:2,b:2 --prtemca rmaps_default_mapping_policy node --output tag --display bind ./app",
     "a b a b"},
    {"prterun -H a:2,b:2 --mapby node --bindto none ./app", "a b a b"},
    {"PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe OMPI_ALLOW_RUN_AS_ROOT=1 mpirun -H a -n 2 ./app",
     "a a"},
    {"OMPI_MCA_plm=isolated OMPI_MCA_rmaps_base_oversubscribe=yes mpiexec -n 1 pytest", "head.lab"},
    {"OMPI_MCA_orte_default_hostfile=@slots OMPI_MCA_orte_keep_fqdn_hostnames=true mpirun ./app", "a a b b"},
    {"mpirun -np 2 --hostfle @slots ./app", "error: did you mean --hostfile?"},
};

constexpr Script hydra_scripts[] = {
    {"mpiexec -f @counts -n 6 ./app", "a a b b a a"},
    {"mpiexec -machinefile @turns -n 4 ./app", "a b a b"},
    {"mpiexec -hosts a,b -ppn 2 -n 4 -prepend-rank ./app", "a a b b"},
    {"mpiexec -machines a,b -n 3 -genvall -print-all-exitcodes ./app", "a b a"},
    {"mpiexec.hydra -f @counts -bind-to core:2 -genv OMP_NUM_THREADS 2 ./app", "a a b b",
     "OMP_NUM_THREADS=2"},
    {"mpiexec.hydra -f @counts -launcher ssh -launcher-exec /usr/bin/ssh -iface ib0 ./app", "a a b b",
     "PLAIT_TCP_INTERFACES=ib0"},
    {"mpiexec -f @counts -outfile-pattern out.%r -errfile-pattern err.%r ./app", "a a b b"},
    {"mpiexec -f @counts -disable-auto-cleanup ./app", "a a b b"},
    {"mpiexec -f @counts -usize 8 -n 1 ./manager", "a"},
    {"mpiexec -hosts head.lab,a -skip-launch-node -n 2 ./app", "a a"},
    {"mpiexec -configfile @programs", "a b b", "ROLE=air"},
    {"mpiexec -hosts a,b -rankmap 1,0 ./app", "error: -rankmap is not supported. Write each rank's host"},
    {"HYDRA_HOST_FILE=@turns HYDRA_FULL_ERROR=1 mpiexec -n 3 python run.py", "a b a"},
    {"HYDRA_IFACE=eth9 HYDRA_LAUNCHER=fork mpiexec -hosts a,b ./app", "a b", "PLAIT_LAUNCHER=local"},
    {"MPICH_PORT_RANGE=50000:50100 MPICH_DIR=/opt/mpich mpiexec -hosts a,b ./app", "a b",
     "PLAIT_TCP_PORTS=50000:50100"},
    {"MPICH_ASYNC_PROGRESS=1 mpiexec -hosts a,b ./app", "a b", "", "PLAIT_PROGRESS_THREADS"},
};

constexpr Script intel_scripts[] = {
    {"I_MPI_ROOT=/opt/intel mpirun -f @nodes -perhost 1 -np 2 ./app", "a b"},
    {"mpirun -r ssh -machinefile @nodes -np 4 -genv I_MPI_DEBUG 5 ./app", "a a b b", "PLAIT_VERBOSE=1"},
    {"mpirun -hosts a,b -ppn 2 -n 4 -genv I_MPI_PIN_DOMAIN=omp -genv OMP_NUM_THREADS=4 ./app", "a a b b",
     "OMP_NUM_THREADS=4"},
    {"mpiexec.hydra -bootstrap ssh -bootstrap-exec-args -p2222 -hosts a,b ./app", "a b",
     "PLAIT_SSH_ARGS=-p2222"},
    {"mpirun -hosts a,b -rr -n 4 -print-rank-map -silent-abort -noconf ./app", "a b a b"},
    {"mpirun -hosts a,b -gpath /opt/bin -gwdir /scratch -genvexcl DISPLAY app", "a b"},
    {"mpirun -hosts a,b -s all ./app", "a b"},
    {"mpirun -hosts a,b -check_mpi libVTmc.so -n 2 ./app", "a b", "", "PLAIT_CHECK=1"},
    {"mpirun -hosts a,b -trace -n 2 ./app", "a b", "", "PLAIT_TRACE"},
    {"mpirun -hosts a,b -aps ./app", "a b", "", "--profile"},
    {"mpirun -hosts a,b -tune /no/tuning_skx.dat ./app", "a b", "", "tuning_skx.dat"},
    {"mpirun -hosts a,b -IB ./app", "a b", "", "PLAIT_TRANSPORTS"},
    {"mpirun -n 4 -ilp64 ./app", "error: -ilp64 is not supported. Build the program"},
    {"mpirun -hosts a,b -gdb ./app", "a b", "", "Name the debugger"},
    {"mpirun -n 4 -gtool vtune:0 ./app", "error: -gtool is not supported. Put the tool"},
    {"I_MPI_ADJUST_ALLREDUCE=5 mpirun -hosts a,b ./app", "a b", "", "PLAIT_ALGORITHMS"},
    {"I_MPI_HYDRA_BOOTSTRAP=lsf mpirun -hosts a,b ./app", "a b", "", "ignored outside a job"},
    {"I_MPI_HYDRA_HOST_FILE=@counts I_MPI_PERHOST=1 mpirun -n 4 ./app", "a b a b"},
};

constexpr Script batch_scripts[] = {
    {"$slurm mpirun ./app", "n1 n1 n2 n2"},
    {"$slurm I_MPI_HYDRA_BOOTSTRAP=slurm HYDRA_BOOTSTRAP=slurm HYDRA_LAUNCHER_EXTRA_ARGS=--external-launcher "
     "I_MPI_HYDRA_BOOTSTRAP_EXEC_EXTRA_ARGS=--external-launcher OMPI_MCA_plm_slurm_args=--external-launcher "
     "PRTE_MCA_plm_slurm_args=--external-launcher mpirun -np 4 ./app",
     "n1 n1 n2 n2"},
    {"$slurm I_MPI_PMI_LIBRARY=/usr/lib64/libpmi2.so I_MPI_JOB_RESPECT_PROCESS_PLACEMENT=0 mpirun -ppn 1 -n "
     "2 ./app",
     "n1 n2"},
    {"$slurm mpirun -np 1 ./leader : -np 3 ./worker", "n1 n1 n2 n2"},
    {"$slurm mpirun --host +n1 -n 1 ./app", "n2"},
    {"$slurm mpirun --ntasks-per-node 2 ./app", "error: unknown option --ntasks-per-node; mpirun --help"},
    {"$pbs mpirun -np 4 -machinefile @nodes ./app", "a a b b"},
    {"$pbs mpiexec -n 4 --ppn 2 --depth=4 --cpu-bind depth --env OMP_NUM_THREADS=4 ./app", "a a b b",
     "OMP_NUM_THREADS=4"},
    {"$pbs mpiexec -np 2 -ppn 1 -d 8 --label --line-buffer --no-transfer --envall ./app", "a b"},
    {"$pbs mpiexec -n 2 --ppn 1 --no-vni --cpu-bind list:0-3 ./app", "a b", "", "Slingshot"},
    {"$pbs mpiexec --pmi=pmix -n 4 -- ./app", "a a b b", "", "PMI-1"},
    {"mpirun_rsh -np 3 a b a OMP_NUM_THREADS=1 ./app", "a b a", "OMP_NUM_THREADS=1"},
    {"mpirun_rsh -ssh -export -np 4 -hostfile @turns MV2_ENABLE_AFFINITY=0 ./app", "a b a b", "",
     "--bind-to"},
    {"mpirun_rsh -config @rsh -hostfile @counts", "a a b b"},
};

Invocation invoke_script(std::string command) {
  for (const auto& [name, variables] : batch_jobs) {
    if (command.starts_with(name)) command.replace(0, name.size(), variables);
  }
  std::list<TextFile> files;
  for (const auto& [name, text] : script_files) {
    for (std::size_t at = 0; (at = command.find(name)) != command.npos;) {
      command.replace(at, name.size(), files.emplace_back(text).path());
    }
  }
  const std::vector<std::string> words = split(command, " ");
  Environment environment;
  auto word = words.begin();
  for (std::size_t equals = 0; (equals = word->find('=')) != word->npos; ++word) {
    environment[word->substr(0, equals)] = word->substr(equals + 1);
  }
  CommandLine line = parse_command_line(*word, {word + 1, words.end()}, environment);
  return plan_job(line, fake_machine());
}

void check_script(const Script& script) {
  SCOPED_TRACE(script.command);
  Invocation invocation;
  const std::string error = refusal([&] { invocation = invoke_script(script.command); });
  if (!invocation.job) {
    constexpr std::string_view mark = "error: ";
    ASSERT_THAT(script.outcome, testing::StartsWith(std::string(mark))) << error;
    EXPECT_THAT(error, HasSubstr(script.outcome + mark.size()));
    return;
  }
  std::vector<std::string> hosts(invocation.job->size);
  for (const HostPlan& host : invocation.job->hosts) {
    for (const RankPlan& rank : host.ranks) hosts.at(rank.rank) = host.name;
  }
  EXPECT_EQ(join(hosts, " "), script.outcome);

  if (const std::string_view setting = script.setting; !setting.empty()) {
    Environment variables = invocation.job->programs.back().variables;
    variables.merge(invocation.job->environment);
    const std::string_view name = setting.substr(0, setting.find('='));
    EXPECT_EQ(value_of(variables, name), setting.substr(name.size() + 1));
  }
  if (*script.note == '\0') {
    EXPECT_THAT(invocation.warnings, IsEmpty());
  } else {
    EXPECT_THAT(invocation.warnings, ElementsAre(HasSubstr(script.note)));
  }
}

TEST(JobScripts, ForOpenMpi) { std::ranges::for_each(open_mpi_scripts, check_script); }
TEST(JobScripts, ForHydra) { std::ranges::for_each(hydra_scripts, check_script); }
TEST(JobScripts, ForIntelMpi) { std::ranges::for_each(intel_scripts, check_script); }
TEST(JobScripts, ForSchedulersPalsAndMvapich) { std::ranges::for_each(batch_scripts, check_script); }

}  // namespace
}  // namespace plait
