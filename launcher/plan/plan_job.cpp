#include <algorithm>

#include "base/error.hpp"
#include "base/foreign_settings.hpp"
#include "base/text.hpp"
#include "launcher/plan/allocation.hpp"
#include "launcher/plan/limits.hpp"
#include "launcher/plan/option_table.hpp"
#include "launcher/plan/placement.hpp"
#include "launcher/plan/scheduler.hpp"
#include "launcher/plan/threads.hpp"

namespace plait {
namespace {

// `-x NAME` matters for the few variables that would otherwise stay on mpirun's host, such as DISPLAY.
void add_exported_variables(CommandLine& line, const Environment& environment) {
  const bool has_gpu_grant = scheduler_deals_gpus(environment);
  for (const std::string& name : line.exported) {
    const auto variable = environment.find(name);
    if (variable == environment.end()) {
      line.warnings.push_back(fmt::format("-x {}: it is not set", name));
    } else if (name != "CUDA_VISIBLE_DEVICES" || !has_gpu_grant) {
      line.variables.insert(*variable);
    }
  }
}

// Done here, or the job's translated settings would hide a program's foreign ones from its ranks.
void map_program_settings(CommandLine& line, Environment& variables, const Environment& environment) {
  Environment mapped = variables;
  map_foreign_settings(mapped, line.warnings);
  for (const auto& setting : mapped) {
    if (trim(value_of(environment, setting.first)).empty()) variables.insert(setting);
  }
}

Environment job_environment(CommandLine& line, Environment environment) {
  // With one program, -env speaks for the whole job, mpirun's own choices included.
  if (line.programs.size() == 1) {
    for (const auto& [name, value] : line.programs[0].program.variables) line.variables[name] = value;
  }
  for (const auto& [name, value] : line.variables) environment[name] = value;
  add_exported_variables(line, environment);
  if (line.programs.size() > 1) {
    for (ProgramRequest& request : line.programs)
      map_program_settings(line, request.program.variables, environment);
  }
  map_foreign_settings(environment, line.warnings);
  return environment;
}

// What the user set by an option is also put in each program's variables, which every host gets unchanged.
std::vector<Program> job_programs(const CommandLine& line, const Machine& machine) {
  std::vector<Program> programs;
  std::string directory;
  Environment shared = line.variables;
  shared.erase("CUDA_VISIBLE_DEVICES");  // it has become each host's allotment
  for (const ProgramRequest& request : line.programs) {
    Program& program = programs.emplace_back(request.program);
    if (const std::string& given = program.directory; !given.empty()) {
      directory = given.starts_with('/') ? given : machine.directory + '/' + given;
    }
    program.directory = directory;
    if (line.programs.size() == 1) program.variables.clear();
    program.variables.insert(shared.begin(), shared.end());
  }
  return programs;
}

}  // namespace

Invocation plan_job(std::span<const std::string> arguments, const Environment& environment,
                    const Machine& machine) {
  CommandLine line = parse_command_line(arguments);
  if (line.action == CommandLine::Action::help) return {.text = help_text()};
  if (line.action == CommandLine::Action::version) return {.text = "mpirun (Plait) " PLAIT_VERSION "\n"};

  JobPlan& job = line.job;
  job.environment = job_environment(line, environment);
  apply_option_variables(line, job.environment);
  job.programs = job_programs(line, machine);
  plan_threads(line);

  Allocation allocation = find_allocation(line, job.environment, machine);
  job.launcher = allocation.launcher;
  job.slots = allocation.slots;
  job.hosts = place_ranks(line, std::move(allocation), machine);
  for (const HostPlan& host : job.hosts) job.size += static_cast<int>(host.ranks.size());
  job.slots = std::max(job.slots, job.size);
  if (job.stdin_rank >= job.size)
    fail("--stdin is {}, but the last rank is {}", job.stdin_rank, job.size - 1);
  return {.job = std::move(job), .warnings = std::move(line.warnings)};
}

Invocation plan_job(std::span<const std::string> arguments, const Environment& environment) {
  return plan_job(arguments, environment, this_machine(environment));
}

}  // namespace plait
