#include <fcntl.h>
#include <sched.h>
#include <sodium.h>

#include <csignal>
#include <cstdio>
#include <cstring>

#include "base/error.hpp"
#include "base/secret.hpp"
#include "base/text.hpp"
#include "launcher/daemon/daemon.hpp"
#include "launcher/dry_run.hpp"
#include "launcher/plan/plan_job.hpp"
#include "launcher/session_directory.hpp"
#include "launcher/supervise/owner.hpp"
#include "launcher/supervise/process_table.hpp"
#include "launcher/supervise/supervisor.hpp"

namespace plait {
namespace {

// Undoes what a caller may have left behind that would confuse a program which starts others.
void prepare_process() {
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (fcntl(stream, F_GETFD) < 0) checked(open("/dev/null", O_RDWR), "open /dev/null");
  }
  std::signal(SIGCHLD, SIG_DFL);
  std::signal(SIGPIPE, SIG_IGN);
  if (sodium_init() < 0) fail("cannot initialize libsodium");
}

void print_warnings(const std::vector<std::string>& warnings) {
  for (const std::string& warning : warnings) fmt::print(stderr, "mpirun: {}\n", warning);
}

void report_pid(const std::string& channel) {
  if (channel.empty()) return;
  const std::string text = fmt::format("{}\n", getpid());
  if (channel == "-" || channel == "+") {
    write_all(channel == "-" ? STDOUT_FILENO : STDERR_FILENO, text);
    return;
  }
  const std::string action = fmt::format("write the process id to '{}'", channel);
  const FileDescriptor file(
      checked(open(channel.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666), action));
  if (!write_all(file.get(), text)) fail_with_errno(action);
}

std::uint64_t new_launcher_id() {
  std::uint64_t id = 0;
  fill_random(std::as_writable_bytes(std::span(&id, 1)));
  return id;
}

// The kernel leaves out those that a cgroup forbids.
void allow_all_cpus() {
  std::array<cpu_set_t, 8> mask{};
  std::memset(mask.data(), 0xff, sizeof mask);
  sched_setaffinity(0, sizeof mask, mask.data());
}

// The owner is planned as a job of one rank that never starts. It hears of no deaths, so none is tolerated.
int run_for_owner(std::span<const std::string> words) {
  const std::optional<pid_t> owner = words.empty() ? std::nullopt : parse_number<pid_t>(words[0]);
  if (!owner) fail("{} is for the library's own use", own_mpirun::flag);
  detach_from_owner();
  std::vector<std::string> arguments = {"--with-ft", "no", "-n", "1", "owner"};
  if (words.back() == own_mpirun::unbound) {
    allow_all_cpus();
    arguments.insert(arguments.begin(), {"--bind-to", "none"});
  }
  const Environment environment = current_environment();
  CommandLine line = parse_command_line("mpirun", arguments, environment);
  JobPlan job = plan_job(line, this_machine(environment)).job.value();
  job.launcher_id = new_launcher_id();
  std::vector<std::string> already_shown;
  return supervise(job, std::move(line), Settings::read(job.environment, already_shown), owner);
}

int run_mpirun(std::string_view command, const std::vector<std::string>& arguments) {
  prepare_process();
  if (!arguments.empty() && arguments.front() == DaemonCommand::flag) {
    run_remote_daemon(DaemonCommand::parse(std::span(arguments).subspan(1)));
  }
  if (!arguments.empty() && arguments.front() == own_mpirun::flag)
    return run_for_owner(std::span(arguments).subspan(1));
  Environment environment = current_environment();
  lift_time_limits_if_debugged(environment);
  CommandLine line = parse_command_line(command, arguments, environment);
  Invocation invocation = plan_job(line, this_machine(environment));
  print_warnings(invocation.warnings);
  write_all(STDOUT_FILENO, invocation.text);
  if (!invocation.job) return 0;
  JobPlan& job = *invocation.job;

  std::vector<std::string> misspellings;
  const Settings settings = Settings::read(job.environment, misspellings);
  print_warnings(misspellings);
  std::optional<SessionDirectory> session;
  if (line.wants_session_directory) session.emplace(job);
  if (job.dry_run) {
    const DryRun dry_run = describe_job(job, settings, environment);
    print_warnings(dry_run.warnings);
    write_all(STDOUT_FILENO, join(dry_run.lines, "\n") + '\n');
    return 0;
  }
  report_pid(line.pid_channel);
  job.launcher_id = new_launcher_id();
  return supervise(job, std::move(line), settings);
}

}  // namespace
}  // namespace plait

int main(int argc, char** argv) {
  try {
    return plait::run_mpirun(argv[0], {argv + 1, argv + argc});
  } catch (const std::exception& error) {
    std::fprintf(stderr, "mpirun: %s\n", error.what());
    return 1;
  }
}
