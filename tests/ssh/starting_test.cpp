// From flags and variables to the command that starts a daemon.

#include "launcher/plan/ssh_arguments.hpp"
#include "launcher/plan/ssh_tree.hpp"
#include "launcher/start/login_failure.hpp"
#include "launcher/start/openssh.hpp"
#include "launcher/start/ssh_command.hpp"
#include "launcher/system/paths.hpp"
#include "planning.hpp"

namespace plait {
namespace {

std::string ssh_to(const HostPlan& host, const Environment& environment) {
  std::vector<std::string> notes;
  return join(ssh_command(Settings::read(environment, notes), host), "|");
}

std::string ssh_for(const std::string& options, const Environment& environment = {}) {
  const JobPlan job = plan(options + " -H a app", environment);
  return ssh_to(job.hosts.at(0), job.environment);
}

TEST(SshArguments, ComeFromEveryVendorsVariable) {
  for (const char* name :
       {"PLAIT_SSH_ARGS", "HYDRA_LAUNCH_EXTRA_ARGS", "HYDRA_LAUNCHER_EXTRA_ARGS",
        "I_MPI_HYDRA_BOOTSTRAP_EXEC_EXTRA_ARGS", "OMPI_MCA_plm_rsh_args", "PRTE_MCA_plm_ssh_args"})
    EXPECT_EQ(ssh_for("", {{name, "-p 2222"}}), "ssh|-p|2222|a") << name;
  EXPECT_EQ(ssh_for("--mca plm_rsh_args -p2222"), "ssh|-p2222|a");
  EXPECT_EQ(ssh_for("-bootstrap-exec-args -p2222 -bootstrap-exec-args -x"), "ssh|-p2222|-x|a");
}

TEST(SshArguments, AreTheUsersFirstAndNeverTwice) {
  EXPECT_EQ(ssh_for("", {{"PLAIT_SSH_ARGS", "-p 1"},
                         {"HYDRA_LAUNCH_EXTRA_ARGS", "-J gate"},
                         {"HYDRA_LAUNCHER_EXTRA_ARGS", "-J gate"}}),
            "ssh|-p|1|-J|gate|a");
}

TEST(SshArguments, LeaveOutThoseForSrun) {
  EXPECT_EQ(ssh_for("", {{"I_MPI_HYDRA_BOOTSTRAP_EXEC_EXTRA_ARGS", "--external-launcher"},
                         {"HYDRA_LAUNCHER_EXTRA_ARGS", "-c 4 --overlap"}}),
            "ssh|a");
  EXPECT_EQ(ssh_for("", {{"HYDRA_LAUNCHER_EXTRA_ARGS", "--external-launcher -x"}}), "ssh|-x|a");
}

TEST(SshArguments, OfOtherLaunchersStopNoJob) {
  const std::pair<const char*, const char*> rows[] = {
      {"-n", "ssh|a"},
      {"-xfnp 22 -tt", "ssh|-x|-p|22|a"},
      {"-o StdinNull=yes -o 'ProxyCommand nc \"%h\" 22'", "ssh|-o|ProxyCommand nc \"%h\" 22|a"},
      {"-oSessionType=none -oRequestTTY=no", "ssh|-o|RequestTTY=no|a"},
      {"-K1", "ssh|a"},
      {"-N 1", "ssh|a"},
      {"-v -c4", "ssh|a"},
      {"-p debug", "ssh|a"},
      {"-l", "ssh|a"},
      {"-F /no/such/file", "ssh|a"},
      {"--overlap", "ssh|a"}};
  for (const char* name : {"OMPI_MCA_plm_rsh_args", "HYDRA_LAUNCHER_EXTRA_ARGS"}) {
    for (const auto& [value, command] : rows) {
      EXPECT_EQ(ssh_for("", {{name, value}}), command) << value;
      EXPECT_THAT(invoke_mpirun("-H a app", {{name, value}}).warnings, ElementsAre(HasSubstr(name))) << value;
    }
  }
  EXPECT_THAT(invoke_mpirun("app", {{"HYDRA_LAUNCHER_EXTRA_ARGS", "--external-launcher"}}).warnings,
              IsEmpty());
}

TEST(SshArguments, MayBeQuoted) {
  EXPECT_THAT(
      split_quoted(R"(-o "ProxyCommand ssh -W %h:%p 'gate'"  -i my\ key -o'A=$B \' "" DOM\user)"),
      ElementsAre("-o", "ProxyCommand ssh -W %h:%p 'gate'", "-i", "my key", "-oA=$B \\", "", "DOM\\user"));
  EXPECT_THAT(split_quoted("ssh\t-i /home/o'brien/key\r\n"), ElementsAre("ssh", "-i", "/home/o'brien/key"));
}

TEST(SshCommand, PutsAHostsOwnPortFirst) {
  const HostPlan host{.name = "a", .user = "me", .ssh_port = 2222};
  EXPECT_EQ(ssh_to(host, {}), "ssh|-p|2222|me@a");
  EXPECT_EQ(ssh_to(host, {{"PLAIT_SSH", "sshpass -p x /bin/ssh -p 22"}}),
            "sshpass|-p|x|/bin/ssh|-p|2222|-p|22|me@a");
  EXPECT_EQ(ssh_to(host, {{"PLAIT_SSH", "wrapper"}, {"PLAIT_SSH_ARGS", "-x"}}), "wrapper|-p|2222|-x|me@a");
}

TEST(RemoteShell, IsNamedByFlagsAndThenByVariables) {
  EXPECT_EQ(ssh_for("-r rsh", {{"HYDRA_LAUNCHER_EXEC", "other"}}), "rsh|a");
  EXPECT_EQ(ssh_for("--rsh=rsh"), "rsh|a");
  EXPECT_EQ(ssh_for("", {{"HYDRA_LAUNCHER_EXEC", "/bin/sh"}}), "/bin/sh|a");
  EXPECT_EQ(ssh_for("", {{"HYDRA_LAUNCHER_EXEC", "/bin/sh"}, {"HYDRA_LAUNCHER", "slurm"}}), "ssh|a");
  EXPECT_EQ(ssh_for("", {{"HYDRA_BOOTSTRAP_EXEC", "/usr/bin/srun"}}), "ssh|a");
}

TEST(RemoteShell, IsNotTakenFromAVariableIfItIsMissing) {
  const Environment missing = {{"HYDRA_LAUNCHER_EXEC", "/no/such/shell"}};
  EXPECT_EQ(ssh_for("", missing), "ssh|a");
  EXPECT_THAT(invoke_mpirun("app", missing).warnings, ElementsAre(HasSubstr("/no/such/shell is not found")));
  for (const Environment& choice :
       {Environment{{"HYDRA_LAUNCHER", "ssh"}}, Environment{{"OMPI_MCA_plm_rsh_force_rsh", "1"}}}) {
    Environment job = choice;
    job.insert({{"SLURM_JOB_NODELIST", "a"}, {"PATH", "/no/such/folder"}});
    EXPECT_EQ(plan("app", job).launcher, LauncherKind::slurm);
    job["PLAIT_SSH"] = "/bin/sh";
    EXPECT_EQ(plan("app", job).launcher, LauncherKind::ssh);
  }
}

TEST(Launcher, HasHydrasAndIntelsNames) {
  EXPECT_EQ(plan("-bootstrap PDSH -H a app").launcher, LauncherKind::ssh);
  EXPECT_EQ(plan("-bootstrap srun -H a app").launcher, LauncherKind::slurm);
  EXPECT_EQ(plan("-bootstrap qrsh -H a app").launcher, LauncherKind::grid_engine);
  EXPECT_EQ(plan("-bootstrap blaunch -H a app").launcher, LauncherKind::lsf);
  EXPECT_THAT(plan_refusal("-launcher manual app"), HasSubstr("give a script to -launcher-exec"));
  EXPECT_THAT(plan_refusal("-launcher ll app"), HasSubstr("--hostfile $LOADL_HOSTFILE"));
}

TEST(Launcher, FollowsAVariableOnlyWhereThatCanWork) {
  const auto launcher = [](const Environment& environment) { return plan("-H a app", environment).launcher; };
  EXPECT_EQ(launcher({{"HYDRA_LAUNCHER", "fork"}}), LauncherKind::local);
  EXPECT_EQ(launcher({{"HYDRA_LAUNCHER", "fork"}, {"PLAIT_LAUNCHER", "ssh"}}), LauncherKind::ssh);
  EXPECT_EQ(launcher({{"HYDRA_BOOTSTRAP", "slurm"}}), LauncherKind::ssh);
  EXPECT_EQ(
      launcher({{"HYDRA_LAUNCHER", "ssh"}, {"HYDRA_BOOTSTRAP", "slurm"}, {"I_MPI_HYDRA_BOOTSTRAP", "slurm"}}),
      LauncherKind::ssh);
  EXPECT_THAT(invoke_mpirun("-n 1 app", {{"HYDRA_LAUNCHER", "manual"}}).warnings,
              ElementsAre(HasSubstr("HYDRA_LAUNCHER=manual")));
  EXPECT_FALSE(plan("app", {{"HYDRA_LAUNCHER", "rsh"}, {"HYDRA_LAUNCHER_EXEC", "/opt/pbs/bin/pbs_tmrsh"}})
                   .environment.contains("PLAIT_LAUNCHER"));
}

TEST(Launcher, IsPbsWhereItsShellStandsForRsh) {
  const TextFile nodes("a\nb\n");
  const Environment job = {{"PBS_JOBID", "1"}, {"PBS_NODEFILE", nodes.path()}};
  EXPECT_EQ(plan("-bootstrap rsh -bootstrap-exec /opt/pbs/bin/pbs_tmrsh app", job).launcher,
            LauncherKind::pbs);
  EXPECT_EQ(plan("-bootstrap rsh -bootstrap-exec rsh app", job).launcher, LauncherKind::ssh);
}

TEST(SshTree, CanBeTurnedOff) {
  const auto is_off = [](const std::string& options, const Environment& environment = {}) {
    return plan(options + " app", environment).environment.contains(no_ssh_tree_variable);
  };
  EXPECT_TRUE(is_off("--mca plm_rsh_no_tree_spawn true"));
  EXPECT_TRUE(is_off("-branch-count 0"));
  EXPECT_TRUE(is_off("", {{"I_MPI_HYDRA_BRANCH_COUNT", "-1"}}));
  EXPECT_FALSE(is_off("--mca plm_rsh_no_tree_spawn 0"));
  EXPECT_FALSE(is_off("--mca plm_rsh_no_tree_spawn perhaps"));
}

// The options that OpenSSH gets for the host `a`, with this configuration file.
std::string openssh_options(const std::string& given, std::string_view config, bool in_daemon = false) {
  const TextFile file(config);
  ProcessSpec ssh{.path = find_program("ssh", current_environment(), "/").value(),
                  .arguments = split_quoted(fmt::format("ssh -F {} {} me@a command", file.path(), given))};
  OpenSshDefaults(std::chrono::seconds(20), in_daemon).add_to(ssh);
  std::erase(ssh.arguments, "-o");
  return join(std::span(ssh.arguments).subspan(3, ssh.arguments.size() - 5), " ");
}

TEST(OpenSsh, GetsOptionsAfterTheUsersOwn) {
  EXPECT_EQ(openssh_options("-xp 22 --", ""), "-xp 22 BatchMode=yes ControlMaster=no ConnectTimeout=20 --");
  EXPECT_EQ(openssh_options("-M -o 'batchmode no' -oConnectTimeout=5", ""),
            "-M batchmode no -oConnectTimeout=5");
  EXPECT_EQ(openssh_options("-J gate", ""), "-J gate BatchMode=yes ControlMaster=no");
}

TEST(OpenSsh, KeepsWhatItsFileSetsForThatHost) {
  const TextFile included("Host b\n ControlPersist 5\nHost ? !c\n\tCONNECTTIMEOUT = \"7\" # seconds\r\n");
  EXPECT_EQ(openssh_options("", "Include " + included.path() + "\nBatchMode=no\n"), "ControlMaster=no");
  EXPECT_EQ(openssh_options("", "# BatchMode no\nHost * !a\nInclude " + included.path() + "\nBatchMode no"),
            "BatchMode=yes ControlMaster=no ConnectTimeout=20");
}

TEST(OpenSsh, BecomesAMasterOnlyIfThatOutlivesTheJob) {
  const std::string config = "BatchMode yes\nConnectTimeout 1\nControlMaster auto\n";
  EXPECT_EQ(openssh_options("", config + "ControlPersist no"), "ControlMaster=no");
  EXPECT_EQ(openssh_options("", config + "ControlPersist 10m"), "");
  EXPECT_EQ(openssh_options("", config + "ControlPersist 10m", true), "ControlMaster=no");
}

TEST(OpenSsh, IsNotTakenForAnotherProgramOfItsName) {
  const TextFile script("#!/bin/sh\n# in place of OpenSSH_9, with no batchmode\n");
  for (const std::string& path : {script.path(), std::string("/bin/sh")}) {
    ProcessSpec shell{.path = path, .arguments = {"ssh", "a", "command"}};
    OpenSshDefaults(std::chrono::seconds(20), false).add_to(shell);
    EXPECT_THAT(shell.arguments, ElementsAre("ssh", "a", "command"));
  }
}

TEST(LoginFailure, IsTriedAgainOnlyBeforeAuthentication) {
  const auto is_tried_again = [](std::string_view printed) {
    const LoginFailure* failure = diagnose_login(printed);
    return failure != nullptr && !failure->cause.empty();
  };
  EXPECT_TRUE(is_tried_again("ssh_exchange_identification: read: Connection reset by peer"));
  EXPECT_TRUE(is_tried_again("Connection closed by 10.1.0.1 port 22"));
  EXPECT_TRUE(is_tried_again("channel 0: open failed: connect failed: Name or service not known"));
  EXPECT_FALSE(is_tried_again("Access denied by pam_slurm_adopt\nConnection closed by 10.1.0.1 port 22"));
  EXPECT_FALSE(is_tried_again("Connection to a closed by remote host."));
  EXPECT_FALSE(is_tried_again("client_loop: send disconnect: Broken pipe"));
  EXPECT_FALSE(is_tried_again(""));
}

}  // namespace
}  // namespace plait
