#include "launcher/daemon/rank_setup.hpp"

#include <sched.h>
#include <sys/stat.h>

#include <set>

#include "base/error.hpp"
#include "base/network.hpp"
#include "base/number_ranges.hpp"
#include "base/text.hpp"
#include "launcher/daemon/loader_choice.hpp"
#include "launcher/daemon/other_mpi.hpp"
#include "launcher/plan/command_line.hpp"
#include "launcher/plan/machine.hpp"
#include "launcher/rank_text.hpp"
#include "launcher/start/host_variables.hpp"
#include "launcher/system/paths.hpp"

namespace plait {
namespace {

std::vector<int> allowed_cpu_numbers() {
  std::vector<cpu_set_t> mask(16);
  const std::size_t bytes = mask.size() * sizeof(cpu_set_t);
  checked(sched_getaffinity(0, bytes, mask.data()), "read the allowed cores");
  std::vector<int> cpus;
  for (int cpu = 0; cpu < static_cast<int>(8 * bytes); ++cpu) {
    if (CPU_ISSET_S(cpu, bytes, mask.data())) cpus.push_back(cpu);
  }
  return cpus;
}

// Where helper threads may go. A job that was given a list of CPUs keeps to those that its ranks got.
std::vector<int> cpus_for_helpers(const BindingRequest& request, const HostResources& resources) {
  if (request.allowed.empty() && request.excluded.empty()) return allowed_cpu_numbers();
  std::set<int> cpus;
  for (const RankResources& rank : resources.ranks) cpus.insert(rank.cpus.begin(), rank.cpus.end());
  return cpus.empty() ? allowed_cpu_numbers() : std::vector(cpus.begin(), cpus.end());
}

// The addresses that a host file's `ifhn=` stands for here, as a value of PLAIT_TCP_INTERFACES.
std::string chosen_interfaces(const HostPlan& host) {
  if (host.interface.empty()) return "";
  std::vector<std::string> addresses = own_addresses_of(host.interface);
  if (addresses.empty())
    fail("ifhn={} is not an address of this host; correct the host file", host.interface);
  // Debian gives a host's own name a loopback address, which no other host could reach.
  std::erase_if(addresses, [](const std::string& text) {
    return IpAddress::parse(text).value_or(IpAddress::loopback()).is_loopback();
  });
  return join(addresses, ",");
}

// Like Open MPI, it takes a bare name from the working directory if PATH does not have it.
std::string locate_program(const Program& program, const JobFacts& job, const Environment& environment,
                           const std::string& directory) {
  const std::string& name = program.arguments.front();
  if (!program.search_path.empty()) {
    if (auto path = find_program(name, {{"PATH", join(program.search_path, ":")}}, directory))
      return *std::move(path);
  }
  const std::string nearby = resolve_path(directory, name);
  if (auto path = find_program(name, environment, directory)) return *std::move(path);
  if (auto path = find_program(nearby, environment, directory)) return *std::move(path);
  if (job.number > 0) {  // beside the spawner, though the program is to run elsewhere
    if (auto path = find_program(resolve_path(job.directory, name), environment, directory))
      return *std::move(path);
  }
  if (access(nearby.c_str(), F_OK) == 0) throw StartError(126, "it is not an executable file");
  if (name.starts_with('/')) throw StartError(127, "there is no such file");
  throw StartError(127, fmt::format("there is no such file in {}{}", directory,
                                    name.find('/') == name.npos ? " or on PATH" : ""));
}

}  // namespace

// A daemon that ssh or srun has started knows its own host best. One made by fork has mpirun's variables
// anyway.
Environment environment_on_host(const JobFacts& job, const HostPlan& host) {
  const Environment own = current_environment();
  Environment environment = overlay(own, without_host_variables(job.environment));
  for (const std::string& name : host.own_variables) {
    const Environment& source = own.contains(name) ? own : job.environment;
    if (const auto found = source.find(name); found != source.end()) environment[name] = found->second;
  }
  return without_rank_variables(std::move(environment));
}

std::string directory_on_host(const JobFacts& job, const Environment& environment) {
  for (const std::string& folder : {job.directory, std::string(value_of(environment, "HOME"))}) {
    if (is_folder(folder)) return folder;
  }
  return "/";
}

RankSetup::RankSetup(const JobFacts& job, const HostPlan& host, SendMessage send)
    : job_(job),
      host_(host),
      send_(std::move(send)),
      environment_(environment_on_host(job, host)),
      directory_(directory_on_host(job, environment_)),
      interfaces_(chosen_interfaces(host)),
      resources_(assign_resources(host, job.binding, environment_)) {
  host_cpus_ = number_ranges(cpus_for_helpers(job.binding, resources_));
  umask(job.file_mask);
  for (const std::string& warning : resources_.warnings) send_(message::Note{warning});
  if (!resources_.thread_note.empty())
    send_(message::Warning{"threads of a chunk", fmt::format("mpirun: {}\n", resources_.thread_note)});
  if (job.binding.report) {
    for (std::size_t index = 0; index < host.ranks.size(); ++index) {
      send_(message::Note{describe_placement(job.number, host, index, resources_)});
    }
  }
}

ProcessSpec RankSetup::spec_of_program(const Program& program, int first_rank) const {
  ProcessSpec spec{.arguments = program.arguments,
                   .environment = overlay(environment_, program.variables),
                   .directory = program.directory.empty() ? directory_ : program.directory};
  if (!is_folder(spec.directory)) throw StartError(126, "there is no directory " + spec.directory);
  if (program.directory.empty() && directory_ != job_.directory) {
    send_(message::Note{fmt::format("{} has no directory {}, so its ranks run in {}", host_.name,
                                    job_.directory, directory_)});
  }
  if (job_.number > 0 || spec.directory != job_.directory) spec.environment["PWD"] = spec.directory;
  spec.path = locate_program(program, job_, spec.environment, spec.directory);
  for (const std::string& name : program.hidden_variables) spec.environment.erase(name);
  if (!interfaces_.empty()) spec.environment["PLAIT_TCP_INTERFACES"] = interfaces_;

  const std::string libraries = folder_of(folder_of(own_executable())) + "/lib";
  const FinalProgram command = final_program_of(spec);
  if (job_.abi != AbiChoice::none) {
    if (auto warning = warning_of_command(command, libraries, name_rank(job_.number, first_rank, host_.name)))
      send_(*std::move(warning));
  }
  const Environment loader = loader_variables(job_.abi, libraries, command, spec.environment);
  spec.environment = overlay(std::move(spec.environment), loader);
  return spec;
}

ProcessSpec RankSetup::spec_of(int local_rank) {
  const RankPlan& plan = host_.ranks[local_rank];
  if (!programs_.contains(plan.program))
    programs_[plan.program] = spec_of_program(job_.programs[plan.program], plan.rank);
  ProcessSpec spec = programs_[plan.program];
  spec.cpus = resources_.ranks[local_rank].cpus;
  for (const auto& [name, value] : resources_.ranks[local_rank].variables) {
    if (!job_.programs[plan.program].variables.contains(name)) spec.environment[name] = value;
  }

  const auto set = [&](std::initializer_list<const char*> names, auto number) {
    for (const char* name : names) spec.environment[name] = std::to_string(number);
  };
  set({"PMI_RANK", "OMPI_COMM_WORLD_RANK"}, plan.rank);
  set({"PMI_SIZE", "OMPI_COMM_WORLD_SIZE"}, job_.size);
  set({"MPI_LOCALRANKID", "OMPI_COMM_WORLD_LOCAL_RANK", "OMPI_COMM_WORLD_NODE_RANK"}, local_rank);
  set({"MPI_LOCALNRANKS", "OMPI_COMM_WORLD_LOCAL_SIZE"}, host_.ranks.size());
  set({"OMPI_UNIVERSE_SIZE"}, job_.slots);
  set({service_variable::launcher}, job_.launcher_id);
  set({service_variable::job}, job_.number);
  if (!job_.slots_are_cores) set({service_variable::universe_size}, job_.slots);
  if (job_.tolerates_faults) set({service_variable::tolerates_faults}, 1);
  if (job_.number > 0) spec.environment[service_variable::parent_port] = job_.parent_port;
  spec.environment["PLAIT_JOB_HOST_CPUS"] = host_cpus_;
  // A rank that finds another mask knows that a wrapper has set it.
  spec.environment["PLAIT_JOB_BOUND_CPUS"] = spec.cpus.empty() ? host_cpus_ : number_ranges(spec.cpus);
  return spec;
}

}  // namespace plait
