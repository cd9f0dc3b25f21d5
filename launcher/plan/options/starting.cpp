#include "base/error.hpp"
#include "base/foreign_reader.hpp"
#include "launcher/plan/option_values.hpp"
#include "launcher/plan/options/groups.hpp"
#include "launcher/plan/schedulers/scheduler.hpp"
#include "launcher/plan/ssh_arguments.hpp"
#include "launcher/plan/ssh_tree.hpp"

namespace plait {
namespace {

// Intel MPI also names a launcher after its command. pdsh runs ssh, but passes no input on.
constexpr Synonym launcher_commands[] = {
    {"srun", "slurm"}, {"blaunch", "lsf"}, {"qrsh", "sge"}, {"pbs_tmrsh", "pbs"}, {"pdsh", "ssh"}};

constexpr Synonym remedies_for_launchers[] = {
    {"manual", "to start the daemons in a way of your own, give a script to -launcher-exec"},
    {"user", "give your command to -launcher-exec"},
    {"persist", "use --launcher ssh, with ControlPersist in ssh's configuration"},
    {"service", "use --launcher ssh"},
    {"ll", "use --launcher ssh --hostfile $LOADL_HOSTFILE"},
    {"llspawn", "use --launcher ssh --hostfile $LOADL_HOSTFILE"},
    {"jmi", "use --launcher slurm"}};

void choose_launcher_by_option(Line line, Use use) {
  const std::string& word = use.values[0];
  if (const auto remedy = translate(remedies_for_launchers, word))
    fail("{} {} is not supported; {}", use.spelling, word, *remedy);
  set_launcher(line, {use.spelling, {translate(launcher_commands, word).value_or(word)}});
}

bool is_left_open(Line line, std::string_view setting) {
  return trim(value_of(line.job.environment, setting)).empty();
}

// Slurm sets I_MPI_HYDRA_BOOTSTRAP in every job, so that is nobody's choice.
void choose_launcher_unless_chosen(Line line, std::string_view launcher) {
  Environment& environment = line.job.environment;
  const bool is_slurms = !line.variables.contains("PLAIT_LAUNCHER") &&
                         value_of(environment, "PLAIT_LAUNCHER") == "slurm" &&
                         value_of(environment, "I_MPI_HYDRA_BOOTSTRAP") == "slurm";
  if (is_left_open(line, "PLAIT_LAUNCHER") || is_slurms) environment["PLAIT_LAUNCHER"] = launcher;
}

// The name of a scheduler's own remote shell, which mpirun runs unasked in that scheduler's jobs.
bool is_schedulers_shell(std::string_view command) {
  const std::string_view path = command.substr(0, command.find(' '));
  const std::string_view name = path.substr(path.rfind('/') + 1);
  return name == "pbsdsh" || translate(launcher_commands, name).has_value();
}

void require_shell(std::string_view shell, const Environment& environment) {
  const std::vector<std::string> words = split_quoted(shell);
  const std::string command = words.empty() ? "ssh" : words.front();
  if (!is_command(command, value_of(environment, "PATH"))) fail("{} is not found", command);
}

// In a scheduler's job, a variable must not replace a starter that works by one that is missing.
void choose_ssh_unless_chosen(Line line) {
  const Environment& environment = line.job.environment;
  if (!announced_schedulers(environment).empty())
    require_shell(value_of(environment, "PLAIT_SSH"), environment);
  choose_launcher_unless_chosen(line, "ssh");
}

// A scheduler's name changes nothing: inside its job that is the default, and outside it cannot work.
void choose_launcher_by_variable(Line line, Use use) {
  constexpr std::string_view schedulers[] = {"slurm", "pbs", "pbsdsh", "lsf", "sge", "flux"};
  const std::string word = translate(launcher_commands, use.values[0]).value_or(lower_case(use.values[0]));
  const Environment& environment = line.job.environment;
  if (word == "fork") {
    choose_launcher_unless_chosen(line, "local");
  } else if (word == "ssh" || word == "rsh") {
    if (!is_schedulers_shell(value_of(environment, "HYDRA_LAUNCHER_EXEC")) &&
        !is_schedulers_shell(value_of(environment, "HYDRA_BOOTSTRAP_EXEC"))) {
      choose_ssh_unless_chosen(line);
    }
  } else if (std::ranges::count(schedulers, word) == 0) {
    note_ignored(line, fmt::format("{}={}", use.spelling, use.values[0]));
  }
}

// Job scripts have Intel MPI run pbs_tmrsh as its rsh. It passes no input on, so it cannot stand for ssh.
void prefer_pbs_to_its_shell(Line line, Use use) {
  Environment& environment = line.job.environment;
  if (use.values[0].ends_with("pbs_tmrsh") && environment.contains("PBS_NODEFILE"))
    environment["PLAIT_LAUNCHER"] = "pbs";
}

// The command is for whichever launcher Hydra has been told to use.
void choose_shell_by_variable(Line line, Use use) {
  Environment& environment = line.job.environment;
  const char* choice = is_set(environment, "HYDRA_LAUNCHER") ? "HYDRA_LAUNCHER" : "HYDRA_BOOTSTRAP";
  const std::string launcher = lower_case(trim(value_of(environment, choice)));
  const bool is_for_ssh = launcher.empty() || launcher == "ssh" || launcher == "rsh" || launcher == "user";
  if (!is_for_ssh || !is_left_open(line, "PLAIT_SSH") || is_schedulers_shell(use.values[0])) return;
  require_shell(use.values[0], environment);
  environment["PLAIT_SSH"] = use.values[0];
}

// They go last, since ssh takes the first value that it gets for an option.
void add_ssh_arguments(Line line, Use use) {
  auto [usable, unusable] = sort_ssh_options(use.values[0]);
  // Only its author knows what a wrapper takes.
  const std::vector<std::string> shell = split(value_of(line.job.environment, "PLAIT_SSH"), " \t");
  const bool is_wrapper = !shell.empty() && !shell.front().ends_with("ssh");
  if (is_wrapper && lower_case(use.spelling).find("_mca_") != std::string::npos) {
    usable = use.values[0];
    unusable.clear();
  }
  if (!unusable.empty()) {
    line.warnings.push_back(fmt::format(
        "{} in {} is ignored: ssh must run a command and pass plain input on to it", unusable, use.spelling));
  }
  if (usable.empty()) return;
  std::string& arguments = line.job.environment["PLAIT_SSH_ARGS"];
  if ((' ' + arguments + ' ').find(' ' + usable + ' ') != arguments.npos) return;
  arguments += (arguments.empty() ? "" : " ") + usable;
}

// Hydra gives these to whatever launcher it uses, and Slurm adds one for srun in every job.
void add_hydras_ssh_arguments(Line line, Use use) {
  constexpr std::string_view set_by_slurm = "--external-launcher";
  std::string text = use.values[0];
  if (const std::size_t start = text.find(set_by_slurm); start != text.npos)
    text.erase(start, set_by_slurm.size());
  add_ssh_arguments(line, {use.spelling, {text}});
}

void use_ssh_in_job_with(std::string_view job_variable, Line line, Use use) {
  if (is_on(use) && line.job.environment.contains(job_variable)) choose_ssh_unless_chosen(line);
}

void forbid_ssh_tree(Environment& environment) { environment[std::string(no_ssh_tree_variable)] = "1"; }

// Intel MPI forms no tree for a count of 0 or less, or of more than there are hosts.
void set_branch_count(Line line, Use use, Environment& environment) {
  const auto count = parse_number<int>(use.values[0]);
  if (count && (*count <= 0 || *count > ssh_tree_width)) return forbid_ssh_tree(environment);
  if (count != ssh_tree_width) note_ignored(line, fmt::format("{} {}", use.spelling, use.values[0]));
}

constexpr Option starting_options[] = {
    {"--launcher -bootstrap", "ssh|slurm|pbs|sge|lsf|flux|local",
     "How to start on other hosts. By default: through the scheduler, or ssh without one. rsh and pdsh mean "
     "ssh, fork means local, and srun, pbsdsh, qrsh and blaunch mean their schedulers.",
     choose_launcher_by_option},
    {"-launcher-exec -bootstrap-exec -r --rsh", "COMMAND", "The remote shell to use in place of ssh.",
     [](Line line, Use use) { line.variables["PLAIT_SSH"] = use.values[0]; }},
    {"-bootstrap-exec-args", "OPTIONS", "Options for the remote shell, such as '-p 2222'.",
     [](Line line, Use use) {
       std::string& arguments = line.variables["PLAIT_SSH_ARGS"];
       arguments += (arguments.empty() ? "" : " ") + use.values[0];
     }},
    {"-branch-count -tree-width", "N",
     "With 0, -1 or more than 32, mpirun logs in to every host itself. Otherwise each host starts 32 others.",
     [](Line line, Use use) { set_branch_count(line, use, line.variables); }},
};

constexpr LaunchVariable starting_variables[] = {
    {"HYDRA_LAUNCHER_EXEC HYDRA_BOOTSTRAP_EXEC",
     "As -launcher-exec, unless the command is missing or is meant for a scheduler.",
     choose_shell_by_variable},
    {"HYDRA_LAUNCHER HYDRA_BOOTSTRAP",
     "ssh, rsh, pdsh and fork act as for --launcher. A scheduler is used inside its jobs anyway.",
     choose_launcher_by_variable},
    {"PLAIT_SSH", "If this, or what stands for it, names pbs_tmrsh in a PBS job, that is --launcher pbs.",
     prefer_pbs_to_its_shell},
    {"plm_rsh_args plm_ssh_args", "Options for ssh, after those of PLAIT_SSH_ARGS.", add_ssh_arguments},
    {"HYDRA_LAUNCHER_EXTRA_ARGS HYDRA_LAUNCH_EXTRA_ARGS I_MPI_HYDRA_BOOTSTRAP_EXEC_EXTRA_ARGS",
     "Options for ssh, after those of PLAIT_SSH_ARGS. A value that is meant for srun is left out.",
     add_hydras_ssh_arguments},
    {"plm_rsh_no_tree_spawn plm_ssh_no_tree_spawn", "1 has mpirun log in to every host itself.",
     [](Line line, Use use) {
       if (is_on(use)) forbid_ssh_tree(line.job.environment);
     }},
    {"I_MPI_HYDRA_BRANCH_COUNT", "As -branch-count.",
     [](Line line, Use use) { set_branch_count(line, use, line.job.environment); }},
    {"plm_rsh_force_rsh plm_ssh_force_ssh", "1 is --launcher ssh.",
     [](Line line, Use use) {
       if (is_on(use)) choose_ssh_unless_chosen(line);
     }},
    {"plm_rsh_disable_qrsh plm_ssh_disable_qrsh", "1 is --launcher ssh in a Grid Engine job.",
     [](Line line, Use use) { use_ssh_in_job_with("PE_HOSTFILE", line, use); }},
    {"plm_ssh_disable_tmrsh", "1 is --launcher ssh in a PBS job.",
     [](Line line, Use use) { use_ssh_in_job_with("PBS_NODEFILE", line, use); }},
};

}  // namespace

const OptionGroup starting_group = {"Starting on other hosts", Fate::honoured, starting_options,
                                    starting_variables};

}  // namespace plait
