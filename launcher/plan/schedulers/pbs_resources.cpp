#include "launcher/plan/schedulers/pbs_resources.hpp"

#include <algorithm>

#include "base/list_file.hpp"
#include "base/text.hpp"
#include "launcher/plan/limits.hpp"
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

struct PbsChunk {
  std::string host;
  int cpus = 1;
  bool has_ompthreads = false;
};

// `exec_host`, such as `a/0*4+a/1*4+b/0`, has the chunks in the order of `select`, such as
// `2:ncpus=4+ncpus=1`.
std::vector<PbsChunk> chunks_in(std::string_view status) {
  std::vector<PbsChunk> chunks;
  for (const std::string& entry : split(job_attribute(status, "exec_host"), "+")) {
    const std::size_t star = entry.find('*');
    chunks.push_back(
        {.host = entry.substr(0, entry.find('/')),
         .cpus = star == entry.npos ? 1 : parse_number<std::uint16_t>(entry.substr(star + 1)).value_or(1)});
  }
  auto chunk = chunks.begin();
  for (const std::string& request : split(job_attribute(status, "Resource_List.select"), "+")) {
    int count = parse_number<int>(request.substr(0, request.find(':'))).value_or(1);
    for (; count > 0 && chunk != chunks.end(); --count, ++chunk)
      chunk->has_ompthreads = request.find("ompthreads=") != request.npos;
  }
  return chunks;
}

// PBS's variables and files look the same with and without `ompthreads`, so only its server can tell. It is
// spared the most common job, where the count is the whole host's and cannot fit for every rank.
bool is_worth_asking(std::int64_t threads, int slots, const Machine& machine) {
  return threads > 1 && (threads < machine.count(Level::core) ||
                         threads * std::max(2, slots) <= machine.count(Level::hwthread));
}

// `slots` are those of the first host.
void allot_pbs_threads(std::span<HostPlan> hosts, int slots, CommandLine& line, const Machine& machine) {
  const std::string job(value_of(line.job.environment, "PBS_JOBID"));
  const int threads = parse_number<int>(value_of(line.job.environment, "NCPUS")).value_or(1);
  std::vector<PbsChunk> chunks;
  if (!job.empty() && is_worth_asking(threads, slots, machine)) {
    chunks = chunks_in(
        optional_answer({"qstat", "-f", job},
                        "the job's ompthreads is not known; with -x OMP_NUM_THREADS, qstat is not asked",
                        machine, line.warnings));
  }
  for (HostPlan& host : hosts) {
    host.threads = {.pbs_count = ThreadGrant::PbsCount::per_chunk};
    for (const PbsChunk& chunk : chunks) {
      if (!is_same_host(host.node_name, chunk.host)) continue;
      host.threads.cpus += chunk.cpus;
      if (chunk.has_ompthreads) host.threads.pbs_count = ThreadGrant::PbsCount::per_rank;
    }
    host.own_variables.emplace_back("OMP_NUM_THREADS");
  }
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

void allot_pbs_resources(std::span<HostPlan> hosts, const Grant& grant, CommandLine& line,
                         const Machine& machine) {
  if (has_pbs_thread_count(line.job))
    allot_pbs_threads(hosts, grant.hosts.hosts().front().slots, line, machine);
  allot_torque_gpus(hosts, line.job.environment, machine);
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
