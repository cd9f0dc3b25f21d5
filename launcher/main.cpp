#include <fcntl.h>
#include <sodium.h>

#include <csignal>
#include <cstdio>

#include "base/error.hpp"
#include "base/text.hpp"
#include "launcher/daemon/daemon.hpp"
#include "launcher/dry_run.hpp"
#include "launcher/plan/plan_job.hpp"
#include "launcher/session_directory.hpp"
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

int run_mpirun(std::string_view command, const std::vector<std::string>& arguments) {
  prepare_process();
  if (!arguments.empty() && arguments.front() == DaemonCommand::flag) {
    run_remote_daemon(DaemonCommand::parse(std::span(arguments).subspan(1)));
  }
  const Environment environment = current_environment();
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
  return supervise(job, settings);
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
