#include "launcher/plan/plan_job.hpp"

#include <algorithm>
#include <set>

#include "base/error.hpp"
#include "base/foreign_settings.hpp"
#include "base/site_defaults.hpp"
#include "base/text.hpp"
#include "launcher/plan/cores/idle_cores.hpp"
#include "launcher/plan/cores/threads.hpp"
#include "launcher/plan/hosts/allocation.hpp"
#include "launcher/plan/hosts/host_sources.hpp"
#include "launcher/plan/hosts/placement.hpp"
#include "launcher/plan/job_variables.hpp"
#include "launcher/plan/launch_variables.hpp"
#include "launcher/plan/limits.hpp"
#include "launcher/plan/option_table.hpp"
#include "launcher/plan/schedulers/scheduler.hpp"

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
  map_foreign_settings(mapped, line.warnings, has_launch_variable_row);
  note_launch_variables(variables, line.warnings);
  for (const auto& setting : mapped) {
    if (trim(value_of(environment, setting.first)).empty()) variables.insert(setting);
  }
}

// A module may name these starters for jobs that cannot use them. In a job that can, mpirun takes them by
// itself.
void map_job_settings(Environment& environment, std::vector<std::string>& notes) {
  const bool has_launcher = !trim(value_of(environment, "PLAIT_LAUNCHER")).empty();
  map_foreign_settings(environment, notes, has_launch_variable_row);
  const std::string_view launcher = value_of(environment, "PLAIT_LAUNCHER");
  if (!has_launcher && (launcher == "sge" || launcher == "lsf" || launcher == "flux"))
    environment.erase("PLAIT_LAUNCHER");
}

Environment job_environment(CommandLine& line) {
  Environment environment = line.job.environment;
  // With one program, -env speaks for the whole job, mpirun's own choices included.
  if (line.programs.size() == 1) {
    for (const auto& [name, value] : line.programs[0].program.variables) line.variables[name] = value;
  }
  import_listed_variables(line);
  for (const auto& [name, value] : line.variables) environment[name] = value;
  add_exported_variables(line, environment);
  if (line.programs.size() > 1) {
    for (ProgramRequest& request : line.programs)
      map_program_settings(line, request.program.variables, environment);
  }
  map_job_settings(environment, line.warnings);
  return environment;
}

void add_common_options(Program& program, const Program& common) {
  program.arguments.insert(program.arguments.begin(), common.arguments.begin(), common.arguments.end());
  std::ranges::copy(common.search_path, std::back_inserter(program.search_path));
  for (const std::string& name : common.hidden_variables) {
    if (!program.variables.contains(name)) program.hidden_variables.push_back(name);
  }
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
    // Hiding is for what ranks inherit, and gives way to a value from an option that is as specific.
    std::erase_if(program.hidden_variables,
                  [&](auto& name) { return request.program.variables.contains(name); });
    program.variables.insert(shared.begin(), shared.end());
    add_common_options(program, line.common);
  }
  return programs;
}

// Slurm sets this variable in every job, so it is nobody's choice, and the site's comes first.
void disregard_slurms_bootstrap(Environment& environment, const SiteDefaults& defaults) {
  if (environment.contains("SLURM_JOB_ID") && value_of(environment, "I_MPI_HYDRA_BOOTSTRAP") == "slurm" &&
      std::ranges::count(defaults, "PLAIT_LAUNCHER", &SiteDefault::name) > 0) {
    environment.erase("I_MPI_HYDRA_BOOTSTRAP");
  }
}

// They come last, since options and variables of every kind win.
void apply_site_defaults(CommandLine& line, const SiteDefaults& defaults) {
  add_site_defaults(line.job.environment, defaults);
  const auto list = line.job.environment.find(site_defaults_variable);
  if (list != line.job.environment.end()) line.variables.insert_or_assign(list->first, list->second);
}

void place(CommandLine& line, const Machine& machine, const SiteDefaults& defaults) {
  JobPlan& job = line.job;
  apply_site_defaults(line, defaults);
  job.programs = job_programs(line, machine);
  plan_threads(line);

  const BatchJob batch_job(line, job.environment, machine);
  Allocation allocation = find_allocation(line, job.environment, machine, batch_job);
  job.slots = allocation.slots;
  line.pool = std::move(allocation.pool);
  line.has_uncounted_cores = allocation.has_uncounted_cores;
  job.hosts = place_ranks(line, std::move(allocation), machine);
  job.launcher = batch_job.choose_launcher(job.hosts);
  std::erase_if(job.hosts, [](const HostPlan& host) { return host.ranks.empty(); });
  for (const HostPlan& host : job.hosts) job.size += static_cast<int>(host.ranks.size());
  if (job.stdin_rank >= job.size)
    fail("--stdin is {}, but the last rank is {}", job.stdin_rank, job.size - 1);
  // Only a job of two ranks gains by keeping them together.
  job.binding.spreads_pairs |= job.size > 2 && may_use_idle_cores(job.binding);
}

// A variable never stops a job. If the ranks cannot be placed as some ask, the job does without one of them,
// or else without all.
void place_with_variables(CommandLine& line, const Machine& machine, const SiteDefaults& defaults) {
  const CommandLine before = line;
  const std::vector<std::string> placing = apply_launch_variables(line);
  const auto failure_of_placing = [&]() -> std::optional<std::string> {
    try {
      place(line, machine, defaults);
      return std::nullopt;
    } catch (const Error& error) {
      if (placing.empty()) throw;
      return error.what();
    }
  };
  const std::optional<std::string> cause = failure_of_placing();
  if (!cause) return;
  const auto pass_over = [&](std::span<const std::string> names) {
    line = before;
    for (const std::string& name : names)
      line.warnings.push_back(fmt::format("{} is ignored, since with it {}", name, *cause));
    apply_launch_variables(line, names);
  };
  for (const std::string& name : placing) {
    pass_over({&name, 1});
    if (!failure_of_placing()) return;
  }
  pass_over(placing);
  place(line, machine, defaults);
}

// A rank can count plain cores when it is asked. If a slot is anything else, binding will read the topology
// anyway.
void size_universe(CommandLine& line, const Machine& machine) {
  JobPlan& job = line.job;
  const BindingRequest& binding = job.binding;
  if (line.has_uncounted_cores && !line.universe_size) {
    job.slots_are_cores = binding.cores_per_rank <= 1 && !binding.threads_are_cores &&
                          binding.allowed.empty() && binding.excluded.empty();
    if (!job.slots_are_cores) job.slots = slots_of_cores(binding, machine);
  }
  job.slots = std::max(line.universe_size.value_or(job.slots), job.size);
}

std::vector<std::string> each_once(std::vector<std::string> notes) {
  std::set<std::string> seen;
  std::erase_if(notes, [&](const std::string& note) { return !seen.insert(note).second; });
  return notes;
}

}  // namespace

Invocation plan_job(CommandLine& line, const Machine& machine) {
  if (line.action == CommandLine::Action::help) return {.text = help_text()};
  if (line.action == CommandLine::Action::version) return {.text = "mpirun (Plait) " PLAIT_VERSION "\n"};

  JobPlan& job = line.job;
  const SiteDefaults defaults = read_site_defaults(machine.site_defaults_file, line.warnings);
  disregard_slurms_bootstrap(job.environment, defaults);
  job.environment = job_environment(line);
  try {
    place_with_variables(line, machine, defaults);
  } catch (const Error& error) {
    fail("{}{}", error.what(), site_defaults_named_in(error.what(), job.environment));
  }
  size_universe(line, machine);
  job.tolerates_faults = line.tolerates_faults.value_or(false);
  return {.job = std::move(job), .warnings = each_once(std::move(line.warnings))};
}

}  // namespace plait
