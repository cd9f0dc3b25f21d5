// Each row is a batch job, as its scheduler presents it, with a command line and what must come of it.

#include <poll.h>

#include <algorithm>
#include <filesystem>
#include <fstream>

#include "launcher/plan/cores/gpus.hpp"
#include "launcher/plan/cores/threads.hpp"
#include "launcher/plan/schedulers/command_output.hpp"
#include "tests/plan/planning.hpp"

namespace plait {
namespace {

using Texts = std::map<std::string, std::string>;

// In every text, `$D` stands for the folder that holds the files.
struct Cluster {
  Environment variables;
  Texts files;
  std::vector<std::string> commands;  // that can be found
  Texts answers;                      // what each query prints, or "hangs"

  Cluster with(const Cluster& more) const {
    Cluster sum = more;
    sum.variables.insert(variables.begin(), variables.end());
    sum.files.insert(files.begin(), files.end());
    sum.answers.insert(answers.begin(), answers.end());
    sum.commands.insert(sum.commands.end(), commands.begin(), commands.end());
    return sum;
  }
  Cluster with_variables(const Environment& more) const { return with({.variables = more}); }
  Cluster without_commands() const { return {variables, files, {}, answers}; }
};

class ScratchFolder {
 public:
  ScratchFolder() : path_(testing::TempDir() + "allocation-XXXXXX") { EXPECT_TRUE(mkdtemp(path_.data())); }
  ~ScratchFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
  }

  std::string expand(std::string text) const {
    for (std::size_t at = 0; (at = text.find("$D")) != text.npos;) text.replace(at, 2, path_);
    return text;
  }
  void write(const std::string& name, const std::string& text) const {
    const std::filesystem::path file = path_ + '/' + name;
    std::filesystem::create_directories(file.parent_path());
    std::ofstream(file) << expand(text);
  }

 private:
  std::string path_;
};

Invocation invoke_in(const Cluster& cluster, const std::string& command) {
  const ScratchFolder folder;
  for (const auto& [name, text] : cluster.files) folder.write(name, text);
  Environment environment = cluster.variables;
  for (auto& [name, value] : environment) value = folder.expand(value);
  Machine machine = fake_machine();
  machine.has_command = [&](const std::string& name) {
    return std::ranges::count(cluster.commands, name) > 0;
  };
  machine.output_of = [&](const std::vector<std::string>& query, std::chrono::seconds) {
    const auto answer = cluster.answers.find(join(query, " "));
    if (answer != cluster.answers.end() && answer->second == "hangs") fail("{} has not finished", query[0]);
    return answer == cluster.answers.end() ? std::nullopt : std::optional(answer->second);
  };
  return plan_job(split(folder.expand(command), " "), environment, machine);
}

JobPlan plan_in(const Cluster& cluster, const std::string& command = "app") {
  return invoke_in(cluster, command).job.value();
}

struct AllocationRow {
  Cluster cluster;
  std::string command;
  std::string placement;  // each rank's host; a star marks mpirun's own
  LauncherKind launcher;
  std::vector<std::string> notes;  // a part of each
};

void check_allocations(const std::vector<AllocationRow>& rows) {
  for (const AllocationRow& row : rows) {
    SCOPED_TRACE(fmt::format("row {}: {}", &row - rows.data() + 1, row.command));
    const Invocation invocation = invoke_in(row.cluster, row.command);
    const JobPlan job = invocation.job.value();
    std::vector<std::string> names(job.size);
    for (const HostPlan& host : job.hosts) {
      for (const RankPlan& rank : host.ranks) names.at(rank.rank) = host.name + (host.is_local ? "*" : "");
    }
    EXPECT_EQ(join(names, " "), row.placement);
    EXPECT_EQ(job.launcher, row.launcher);
    std::vector<testing::Matcher<std::string>> notes;
    notes.reserve(row.notes.size());
    for (const std::string& note : row.notes) notes.emplace_back(HasSubstr(note));
    EXPECT_THAT(invocation.warnings, testing::ElementsAreArray(notes));
  }
}

Cluster slurm_cluster() {
  return {.variables = {{"SLURM_JOB_ID", "7"},
                        {"SLURM_JOB_NODELIST", "n[1-3]"},
                        {"SLURM_TASKS_PER_NODE", "2(x2),1"},
                        {"SLURMD_NODENAME", "n1"}},
          .commands = {"srun"}};
}

Cluster heterogeneous_cluster() {
  return {.variables = {{"SLURM_HET_SIZE", "2"},
                        {"SLURM_JOB_NODELIST_HET_GROUP_0", "a"},
                        {"SLURM_TASKS_PER_NODE_HET_GROUP_0", "2"},
                        {"SLURM_CPUS_PER_TASK_HET_GROUP_0", "4"},
                        {"SLURM_JOB_NODELIST_HET_GROUP_1", "b[1-2]"},
                        {"SLURM_JOB_CPUS_PER_NODE_HET_GROUP_1", "1(x2)"}},
          .commands = {"srun"}};
}

Cluster pbs_cluster() {
  return {.variables = {{"PBS_JOBID", "7.server"},
                        {"PBS_NODEFILE", "$D/aux/7.server"},
                        {"PBS_CONF_FILE", "$D/conf"}},
          .files = {{"aux/7.server", "head.lab\nhead.lab\nb.lab\nb.lab\nc.lab\n"},
                    {"conf", "PBS_EXEC=/opt/pbs\nPBS_HOME=$D\n"}},
          .commands = {"pbsdsh"}};
}

Cluster with_node_file(const Cluster& cluster, const std::string& text) {
  return cluster.with({.variables = {{"PBS_NODEFILE", "$D/mine"}}, .files = {{"mine", text}}});
}

Cluster grid_engine_cluster(
    const std::string& hosts = "head.lab 2 all.q@head.lab UNDEFINED\nb.lab 1 all.q@b.lab 0,1\n") {
  return {.variables =
              {{"JOB_ID", "7"}, {"PE", "mpi"}, {"PE_HOSTFILE", "$D/pe"}, {"SGE_ROOT", "/sge"}, {"ARC", "lx"}},
          .files = {{"pe", hosts}},
          .commands = {"/sge/bin/lx/qrsh"}};
}

Cluster lsf_cluster(const Environment& variables = {{"LSB_MCPU_HOSTS", "head 2 b 1 "}}) {
  return Cluster{.variables = {{"LSB_JOBID", "7"}, {"LSF_BINDIR", "/lsf"}}, .commands = {"/lsf/blaunch"}}
      .with_variables(variables);
}

Cluster flux_cluster(const std::string& resources = R"({"version": 1, "execution": {
    "R_lite": [{"rank": "0,2", "children": {"core": "0-1", "gpu": "2-3"}}, {"rank": "1", "children": {"core": "5"}}],
    "nodelist": ["head", "f[08-09]"]}})") {
  return {.variables = {{"FLUX_URI", "local:///tmp/flux/local-0"}},
          .answers = {{"flux kvs get resource.R", resources}}};
}

TEST(Allocations, OfSlurm) {
  using enum LauncherKind;
  const Cluster job = slurm_cluster();
  const Cluster groups = heterogeneous_cluster();
  check_allocations({
      {job, "app", "n1* n1* n2 n2 n3", slurm},
      {job, "-H n3.lab,N2 app", "n3.lab N2", slurm},
      {job, "-H n2,far app", "n2 far", ssh, {"by ssh, not through Slurm, since far is not in this job"}},
      {job, "-H n2,far --launcher ssh app", "n2 far", ssh},
      {job.without_commands(), "-n 3 app", "n1* n1* n2", ssh, {"srun is not on PATH"}},
      {job.without_commands(), "-H n1 app", "n1*", local},
      {groups, "-n 1 x : -n 2 y", "a b1 b2", slurm},
      {groups,
       "app",
       "a a",
       slurm,
       {"has 2 groups, and the command 1 program, so it runs in the first group"}},
      {groups, "-n 4 app", "a a b1 b2", slurm, {"runs in all of them"}},
      {groups, "-H b2 app", "b2", slurm},
  });
  EXPECT_EQ(plan_in(job, "-H n3.lab app").hosts.at(0).node_name, "n3");
}

TEST(Allocations, OfPbs) {
  using enum LauncherKind;
  const Cluster job = pbs_cluster();
  const Cluster lost = job.with({.files = {{"conf", ""}}});
  check_allocations({
      {job, "app", "head.lab* head.lab* b.lab b.lab c.lab", pbs},
      {job, "-H c,b app", "c b", pbs},
      {job.without_commands(), "-H b app", "b", ssh, {"neither pbs_tmrsh nor pbsdsh is on PATH"}},
      {with_node_file(job, "c\n"), "app", "c", pbs},
      {with_node_file(job, "c\n"), "-H b app", "b", pbs},
      {with_node_file(job, "head-ib\nb-ib\nc-ib\n"), "app", "head-ib* b-ib c-ib", pbs},
      {with_node_file(job, "c-ib\n"), "app", "c-ib", pbs},
      {with_node_file(job, "c.opa.lab\nB_hsn0.lab\nhead-ib\n"), "app", "c.opa.lab B_hsn0.lab head-ib*", pbs},
      {with_node_file(job, "c.opa.lab\n"), "-H c app", "c", pbs},
      {with_node_file(job, "c-2\n"), "app", "c-2", ssh, {"c-2 is not in this job"}},
      {with_node_file(job, "cat\n"), "app", "cat", ssh, {"cat is not in this job"}},
      {with_node_file(job.with({.files = {{"aux/7.server", ""}}}), "head\nb\n"), "app", "head* b", pbs},
      {with_node_file(job.with_variables({{"PBS_CONF_FILE", "$D"}}), "head\nb\n"), "app", "head* b", pbs},
      {with_node_file(job, "c\nfar\n"), "app", "c far", ssh, {"far is not in this job"}},
      {with_node_file(lost, "c\n"), "app", "c", ssh, {"PBS_NODEFILE has been changed"}},
  });
  EXPECT_THAT(invoke_in(job, "--launcher pbs -H far app").warnings,
              ElementsAre(HasSubstr("far is not in this job")));
}

TEST(Allocations, OfGridEngine) {
  using enum LauncherKind;
  const Cluster job = grid_engine_cluster();
  const auto slaves = [&](const std::string& value) {
    return job.with({.answers = {{"qconf -sp mpi", "pe_name  mpi\ncontrol_slaves     " + value + "\n"}}});
  };
  check_allocations({
      {job, "app", "head.lab* head.lab* b.lab", grid_engine},
      {job, "-H head,b app", "head* b", grid_engine},
      {grid_engine_cluster("a 1 x@a <NULL>\r\nhead\t1\r\n\r\nA 2 y@a <NULL>"), "app", "a a a head*",
       grid_engine},
      {grid_engine_cluster("a 2 q UNDEFINED\nb 2 q UNDEFINED\n"), "app", "a a b b", grid_engine},
      {job.with({.answers = {{"qconf -sp mpi", "hangs"}}}),
       "-H b app",
       "b",
       grid_engine,
       {"qconf has not finished"}},
      {grid_engine_cluster("head 3 smp@head UNDEFINED\n"), "app", "head* head* head*", local},
      {slaves("TRUE"), "-H b app", "b", grid_engine},
      {slaves("FALSE"), "-H b app", "b", ssh, {"mpi has control_slaves FALSE"}},
      {job.without_commands(), "-H b app", "b", ssh, {"qrsh is not on PATH"}},
      {grid_engine_cluster("a 1\nb many\n"), "-n 1 app", "head.lab*", local, {"/pe:2: the slot count"}},
  });
}

TEST(Allocations, OfLsf) {
  using enum LauncherKind;
  const Cluster file =
      lsf_cluster({{"LSB_DJOB_HOSTFILE", "$D/hosts"}}).with({.files = {{"hosts", "head\nhead\nb\n"}}});
  check_allocations({
      {lsf_cluster(), "app", "head* head* b", lsf},
      {lsf_cluster(), "-H b.lab app", "b.lab", lsf},
      {lsf_cluster({{"LSB_MCPU_HOSTS", "a 1 head 1 a 1"}}), "app", "a a head*", lsf},
      {file, "app", "head* head* b", lsf},
      {lsf_cluster({{"LSB_HOSTS", "head b b"}}), "app", "head* b b", lsf},
      {lsf_cluster({{"LSB_MCPU_HOSTS", "head-ib 1 b 1"}}), "app", "head-ib* b", lsf},
      {lsf_cluster({{"LSB_MCPU_HOSTS", "HEAD.opa.lab 1 b 2"}}), "-H b app", "b", lsf},
      {lsf_cluster({{"LSB_MCPU_HOSTS", "head 1 b 2"}}), "--nolocal app", "b b", lsf},
      {lsf_cluster({{"LSB_MCPU_HOSTS", "a 2 b 2"}}), "-n 4 app", "a a b b", lsf},
      {lsf_cluster({{"LSB_MCPU_HOSTS", "b 2"}}), "--launcher lsf app", "b b", lsf},
      {lsf_cluster().with_variables({{"LSB_JOBID", ""}}), "-H b app", "b", ssh, {"LSB_JOBID is not set"}},
      {lsf_cluster().without_commands(), "-H b app", "b", ssh, {"blaunch is not on PATH"}},
      {lsf_cluster({{"LSB_MCPU_HOSTS", "a 1 b"}}),
       "-n 1 app",
       "head.lab*",
       local,
       {"LSB_MCPU_HOSTS: it is not"}},
  });
}

TEST(Allocations, OfFlux) {
  using enum LauncherKind;
  const Cluster guest = {.variables = flux_cluster().variables};
  check_allocations({
      {flux_cluster(), "app", "head* head* f08 f09 f09", flux},
      {flux_cluster().with_variables({{"FLUX_JOB_ID", "f2"}}), "-n 1 app", "head.lab*", local},
      {guest, "-n 1 app", "head.lab*", local, {"Flux's hosts are not used"}},
      {flux_cluster("{}"), "-n 1 app", "head.lab*", local, {"its resource set cannot be read"}},
  });
  const JobPlan job = plan_in(flux_cluster());
  EXPECT_THAT(job.hosts.at(1).gpus.value(), IsEmpty());
  EXPECT_THAT(job.hosts.at(2).gpus.value(), ElementsAre("2", "3"));
  EXPECT_EQ(job.hosts.at(2).node_file_line, 2);
  const Cluster without_gpus = flux_cluster(
      R"({"execution": {"R_lite": [{"rank": "0-1", "children": {"core": "0"}}], "nodelist": ["head", "f"]}})");
  EXPECT_FALSE(plan_in(without_gpus).hosts.at(0).gpus);
  EXPECT_THAT(plan_in(without_gpus.with_variables({{"CUDA_VISIBLE_DEVICES", "-1"}})).hosts.at(1).gpus.value(),
              IsEmpty());
}

TEST(Allocations, OfSeveralSchedulersAtOnce) {
  using enum LauncherKind;
  const Cluster slurm_here = slurm_cluster().with_variables({{"SLURM_JOB_NODELIST", "head,n[2-3]"},
                                                             {"SLURMD_NODENAME", "head"},
                                                             {"I_MPI_HYDRA_BOOTSTRAP", "slurm"}});
  const Cluster salloc = slurm_cluster().with_variables({{"SLURMD_NODENAME", ""}});
  const Cluster ended_pbs_job = {.variables = {{"PBS_NODEFILE", "$D/gone"}}};
  const Cluster ended_flux_job = {.variables = flux_cluster().variables};
  check_allocations({
      {slurm_here.with(flux_cluster()), "-n 3 app", "head* head* f08", flux, {"Slurm's hosts are not used"}},
      {slurm_here.with(ended_flux_job), "-n 3 app", "head* head* n2", slurm, {"Flux's hosts are not used"}},
      {slurm_here.with(pbs_cluster()), "-n 3 app", "head* head* n2", slurm},
      {salloc.with(ended_pbs_job), "-n 3 app", "n1 n1 n2", slurm, {"PBS's hosts are not used"}},
      {salloc.with(pbs_cluster()),
       "-n 3 app",
       "head.lab* head.lab* b.lab",
       pbs,
       {"Slurm's hosts are not used"}},
      {salloc.with(lsf_cluster()), "-n 3 app", "n1 n1 n2", slurm, {"LSF's hosts are not used"}},
      {salloc.with(lsf_cluster()), "--launcher lsf app", "head* head* b", lsf},
      {ended_pbs_job.with(grid_engine_cluster()),
       "-H b app",
       "b",
       grid_engine,
       {"PBS_NODEFILE: cannot read"}},
  });
}

TEST(Allocations, FromDefaultHostFiles) {
  for (const char* name : {"OMPI_MCA_orte_default_hostfile", "PRTE_MCA_prte_default_hostfile",
                           "I_MPI_HYDRA_HOST_FILE", "HYDRA_HOST_FILE"}) {
    const Cluster pods = {.variables = {{name, "$D/hosts"}},
                          .files = {{"hosts", "w0.job.svc:2\nw1.job.svc:1\n"}}};
    check_allocations({{pods, "app", "w0.job.svc w0.job.svc w1.job.svc", LauncherKind::ssh}});
  }
}

TEST(PbsNodeFile, IsCountedAsPbsWroteIt) {
  const JobPlan job = plan_in(with_node_file(pbs_cluster(), "c\nb\n"));
  EXPECT_EQ(job.hosts.at(0).node_name, "c.lab");
  EXPECT_EQ(job.hosts.at(0).node_file_line, 4);
  EXPECT_EQ(job.hosts.at(1).node_file_line, 2);
  EXPECT_THAT(job.starter_variables.at("PBS_NODEFILE"), testing::EndsWith("/aux/7.server"));
}

// The threads of a rank on each host, where 0 leaves the count to the user's variable.
std::vector<int> threads_in(const Cluster& cluster, const std::string& command) {
  const JobPlan job = plan_in(cluster, command);
  std::vector<int> threads;
  threads.reserve(job.hosts.size());
  for (const HostPlan& host : job.hosts) threads.push_back(share_threads(host, job.environment).threads);
  return threads;
}

TEST(PbsThreads, AreDividedUnlessTheUserChoseThem) {
  const auto chunk = [](const std::string& ncpus, const std::string& threads,
                        const std::string& status = "") {
    return pbs_cluster().with({.variables = {{"NCPUS", ncpus}, {"OMP_NUM_THREADS", threads}},
                               .answers = {{"qstat -f 7.server", "Job Id: 7.server\n" + status}}});
  };
  EXPECT_THAT(threads_in(chunk("4096", "4096"), "app"), ElementsAre(2048, 2048, 4096));
  EXPECT_THAT(threads_in(chunk("4096", "2"), "app"), ElementsAre(0, 0, 0));
  EXPECT_EQ(plan_in(chunk("4096", "2")).binding.threads_per_rank, 2);
  EXPECT_THAT(threads_in(chunk("4096", "4096"), "-x OMP_NUM_THREADS app"), ElementsAre(0, 0, 0));
  EXPECT_THAT(threads_in(chunk("4096", "4096"), "-genv OMP_NUM_THREADS 4096 app"), ElementsAre(0, 0, 0));

  const std::string hosts = "    exec_host = head/0*4+b/0*4+b/\n\t1*4+c/0*4\n";
  EXPECT_THAT(threads_in(chunk("4", "4", hosts), "app"), ElementsAre(2, 4, 4));
  const std::string select = "    Resource_List.select = 2:ncpus=4:mpiprocs=2:ompth\n\treads=4\n";
  EXPECT_THAT(threads_in(chunk("4", "4", hosts + select), "app"), ElementsAre(4, 4, 4));
  const std::string mixed = "    Resource_List.select = ncpus=4:mpiprocs=2+3:ncpus=4:ompthreads=4\n";
  EXPECT_THAT(threads_in(chunk("4", "4", hosts + mixed), "app"), ElementsAre(2, 4, 4));

  // Threads that do not fit are kept too. The server is not asked where the count is the whole host's.
  const Cluster crowded = {.files = {{"aux/7.server", "head\nhead\nhead\nhead\nhead\n"}}};
  EXPECT_THAT(threads_in(chunk("4", "4", hosts + select).with(crowded), "app"), ElementsAre(4));
  const auto notes_without_server = [&](const std::string& count) {
    const Cluster silent = crowded.with({.answers = {{"qstat -f 7.server", "hangs"}}});
    return invoke_in(chunk(count, count).with(silent), "app").warnings;
  };
  EXPECT_THAT(notes_without_server("4"), ElementsAre(HasSubstr("qstat has not finished, so")));
  EXPECT_THAT(notes_without_server("8"), IsEmpty());
}

TEST(SchedulersQuery, IsKilledWithItsChildrenIfItHangs) {
  using namespace std::chrono_literals;
  EXPECT_EQ(command_output({"echo", "a"}, 60s), "a\n");
  EXPECT_FALSE(command_output({"false"}, 60s));
  // The children inherit this pipe, so it closes when the last of them has ended.
  std::array<int, 2> ends{};
  ASSERT_EQ(pipe(ends.data()), 0);
  const FileDescriptor reader(ends[0]);
  for (const char* script : {"sleep 987; true", "exec >&-; sleep 987; true"})
    EXPECT_THAT(refusal([&] {
                  command_output({"sh", "-c", script}, 1s);
                }),
                HasSubstr("not finished within 1 s"));
  close(ends[1]);
  pollfd closed{.fd = reader.get(), .events = POLLIN};
  EXPECT_EQ(poll(&closed, 1, 60'000), 1);
}

TEST(SlurmThreads, FollowEachGroupsCpusPerTask) {
  const Cluster job = heterogeneous_cluster().with_variables({{"SLURM_CPUS_PER_TASK", "4"}});
  EXPECT_THAT(threads_in(job, "-n 1 x : -n 1 y"), ElementsAre(4, 0));
  EXPECT_EQ(plan_in(job, "-n 1 x : -n 1 y").binding.threads_per_rank, 0);
  EXPECT_THAT(threads_in(job.with_variables({{"OMP_NUM_THREADS", "2"}}), "-n 1 x : -n 1 y"),
              ElementsAre(0, 0));
}

TEST(SchedulersGpus, AreNotReplacedByTheFirstHosts) {
  const Environment first_host = {{"CUDA_VISIBLE_DEVICES", "1"}, {"ROCR_VISIBLE_DEVICES", "1"}};
  for (const Cluster& cluster : {pbs_cluster(), slurm_cluster(), lsf_cluster(), grid_engine_cluster()}) {
    const JobPlan job =
        plan_in(cluster.with_variables(first_host), "-x CUDA_VISIBLE_DEVICES -x ROCR_VISIBLE_DEVICES app");
    EXPECT_FALSE(job.hosts.at(1).gpus);
    EXPECT_THAT(job.programs.at(0).variables, IsEmpty());
    EXPECT_THAT(job.hosts.at(1).own_variables, testing::Contains("ROCR_VISIBLE_DEVICES"));
  }
}

TEST(TorquesGpus, AreNumberedAsTheCgroupShowsThem) {
  const Cluster cluster = pbs_cluster().with({.variables = {{"PBS_GPUFILE", "$D/gpus"}},
                                              .files = {{"gpus", "head-gpu2\nhead-gpu3\nb-gpu3\nb-gpu2\n"}}});
  const ScratchFolder folder;
  for (const char* device : {"all/nvidia0", "all/nvidia1", "all/nvidia2", "all/nvidia3", "all/nvidia10",
                             "some/nvidia2", "some/nvidia3", "some/nvidiactl"}) {
    folder.write(device, "");
  }
  const auto gpus = [&](const Environment& variables, int host, const char* devices) {
    const JobPlan job = plan_in(cluster.with_variables(variables));
    return join(allotted_gpus(job.hosts.at(host), variables, folder.expand(devices)).value(), ",");
  };
  EXPECT_EQ(gpus({}, 1, "$D/all"), "3,2");
  EXPECT_EQ(gpus({}, 1, "$D/some"), "1,0");
  EXPECT_EQ(gpus({{"CUDA_VISIBLE_DEVICES", "2,3"}}, 0, "$D/some"), "0,1");
  EXPECT_EQ(gpus({{"CUDA_VISIBLE_DEVICES", "1"}}, 0, "$D/some"), "1");
}

}  // namespace
}  // namespace plait
