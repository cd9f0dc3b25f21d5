#include "launcher/plan/schedulers/pbs_resources.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "launcher/plan/limits.hpp"
#include "launcher/plan/list_file.hpp"
#include "launcher/plan/scheduler.hpp"
#include "launcher/plan/wording.hpp"

namespace plait {
namespace {

// One attribute from `qstat -f`, which continues a long line after a tab.
std::string job_attribute(std::string_view status, std::string_view name) {
  const std::string start = fmt::format(" {} = ", name);
  const std::size_t at = status.find(start);
  if (at == status.npos) return "";
  std::string value;
  for (status.remove_prefix(at + start.size()); !status.empty(); status.remove_prefix(2)) {
    const std::string_view line = status.substr(0, status.find('\n'));
    value += line;
    status.remove_prefix(line.size());
    if (!status.starts_with("\n\t")) break;
  }
  return value;
}

// `a/0*4+a/1*4+b/0` gives a eight CPUs and b one.
int cpus_on(std::string_view host, std::span<const std::string> chunks) {
  int cpus = 0;
  for (const std::string& chunk : chunks) {
    if (!is_same_host(host, chunk.substr(0, chunk.find('/')))) continue;
    const std::size_t star = chunk.find('*');
    cpus += star == chunk.npos ? 1 : parse_number<std::uint16_t>(chunk.substr(star + 1)).value_or(1);
  }
  return cpus;
}

// A line of PBS_GPUFILE, `<host>-gpu<index>`.
struct GrantedGpu {
  std::string host;
  std::string index;
};

std::vector<GrantedGpu> read_gpu_file(const std::string& path) {
  constexpr std::string_view mark = "-gpu";
  std::vector<GrantedGpu> gpus;
  for_each_entry(read_list_file(path), path, [&](std::string_view entry) {
    const std::string line = lower_case(entry);
    const std::size_t at = line.rfind(mark);
    if (at == 0 || at == line.npos || !parse_number<unsigned>(line.substr(at + mark.size())))
      fail("{} is not of the form HOST-gpuINDEX", in_quotes(entry));
    gpus.push_back({line.substr(0, at), line.substr(at + mark.size())});
  });
  return gpus;
}

// The GPU file may give a short name where the node file has the full one, or the other way round.
std::vector<std::string> gpus_of(std::span<const GrantedGpu> granted, std::string_view host) {
  const std::string name = lower_case(host);
  const bool is_listed = std::ranges::find(granted, name, &GrantedGpu::host) != granted.end();
  std::vector<std::string> indexes;
  for (const GrantedGpu& gpu : granted) {
    if (is_listed ? gpu.host == name : is_same_host(gpu.host, name)) indexes.push_back(gpu.index);
  }
  return indexes;
}

}  // namespace

bool has_pbs_thread_count(const JobPlan& job) {
  const Environment& environment = job.environment;
  return pbs_scheduler.is_announced(environment) && is_set(environment, "NCPUS") &&
         value_of(environment, "NCPUS") == value_of(environment, "OMP_NUM_THREADS") &&
         !std::ranges::all_of(job.programs, [](const Program& program) {
           return program.variables.contains("OMP_NUM_THREADS");
         });
}

void allot_pbs_threads(std::span<HostPlan> hosts, int slots, const Environment& environment,
                       const Machine& machine) {
  // Threads that cannot fit are clearly a whole chunk's. If they might, only the server knows whether the job
  // has that many CPUs, or has asked for `ompthreads`.
  const std::int64_t threads = parse_number<int>(value_of(environment, "NCPUS")).value_or(1);
  const bool might_fit = threads > 1 && threads * std::max(2, slots) <= machine.count(Level::hwthread);
  const std::string status =
      might_fit && is_set(environment, "PBS_JOBID")
          ? machine.output_of({"qstat", "-f", std::string(value_of(environment, "PBS_JOBID"))}).value_or("")
          : "";
  const bool is_users =
      job_attribute(status, "Resource_List.select").find("ompthreads=") != std::string::npos;
  const std::vector<std::string> chunks = split(job_attribute(status, "exec_host"), "+");
  for (HostPlan& host : hosts) {
    host.threads = {
        .pbs_count = is_users ? ThreadGrant::PbsCount::per_rank : ThreadGrant::PbsCount::per_chunk,
        .cpus = cpus_on(host.node_name, chunks)};
    host.own_variables.emplace_back("OMP_NUM_THREADS");
  }
}

void allot_torque_gpus(std::span<HostPlan> hosts, const Environment& environment, const Machine& machine) {
  // Torque sets the variable in jobs without GPUs too, and then writes no file.
  const std::string path(value_of(environment, "PBS_GPUFILE"));
  if (path.empty() || access(path.c_str(), F_OK) != 0) return;
  const std::vector<GrantedGpu> granted = read_gpu_file(path);
  if (granted.empty()) return;
  for (HostPlan& host : hosts) {
    std::vector<std::string> gpus = gpus_of(granted, host.node_name);
    if (gpus.empty() && host.is_local) gpus = gpus_of(granted, machine.name);
    // Torque sets the variable to the same list, so another value is the script's.
    const auto visible = environment.find("CUDA_VISIBLE_DEVICES");
    if (host.is_local && visible != environment.end() &&
        !std::ranges::is_permutation(split(visible->second, ","), gpus)) {
      continue;
    }
    host.gpus = std::move(gpus);
    host.gpus_are_devices = true;
  }
}

}  // namespace plait
