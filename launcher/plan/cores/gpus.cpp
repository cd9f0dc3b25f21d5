#include "launcher/plan/cores/gpus.hpp"

#include <glob.h>

#include <algorithm>

#include "base/error.hpp"
#include "base/text.hpp"

namespace plait {
namespace {

// The rising numbers of the device files that no cgroup hides. CUDA counts just these, from 0.
std::vector<int> usable_gpu_devices(const std::string& device_folder) {
  const std::string stem = device_folder + "/nvidia";
  glob_t files{};
  glob((stem + "[0-9]*").c_str(), 0, nullptr, &files);
  std::vector<int> numbers;
  for (const std::string_view path : std::span(files.gl_pathv, files.gl_pathc)) {
    // Opening the file would wake the GPU, which can take seconds.
    const auto number = parse_number<int>(path.substr(stem.size()));
    if (number && access(std::string(path).c_str(), R_OK) == 0) numbers.push_back(*number);
  }
  globfree(&files);
  std::ranges::sort(numbers);
  return numbers;
}

// Unchanged unless all of `devices` can be used here.
GpuList cuda_indexes(const GpuList& devices, const std::string& device_folder) {
  const std::vector<int> usable = usable_gpu_devices(device_folder);
  GpuList indexes;
  for (const std::string& device : devices) {
    const auto found = std::ranges::find(usable, parse_number<int>(device).value_or(-1));
    if (found == usable.end()) return devices;
    indexes.push_back(std::to_string(found - usable.begin()));
  }
  return indexes;
}

}  // namespace

std::optional<GpuList> allotted_gpus(const HostPlan& host, const Environment& daemon_environment,
                                     const std::string& device_folder) {
  if (host.gpus) return host.gpus_are_devices ? cuda_indexes(*host.gpus, device_folder) : host.gpus;
  const auto visible = daemon_environment.find("CUDA_VISIBLE_DEVICES");
  if (visible == daemon_environment.end()) return std::nullopt;
  if (visible->second == "NoDevFiles" || visible->second == "-1")
    return GpuList();  // Slurm's and CUDA's "none"
  return split(visible->second, ",");
}

GpuList installed_gpus(const std::string& device_folder) {
  GpuList gpus(usable_gpu_devices(device_folder).size());
  for (std::size_t i = 0; i < gpus.size(); ++i) gpus[i] = std::to_string(i);
  return gpus;
}

std::vector<GpuList> deal_gpus(const GpuList& gpus, int ranks, int per_rank,
                               std::vector<std::string>& warnings) {
  if (per_rank > std::ssize(gpus)) {
    fail("--gpus-per-rank is {}, but this host has {} for the job; ask the scheduler for more GPUs", per_rank,
         gpus.empty() ? "none" : std::to_string(gpus.size()));
  }
  std::vector<GpuList> shares(ranks);
  std::size_t dealt = 0;
  for (GpuList& share : shares) {
    for (int i = 0; i < per_rank; ++i) share.push_back(gpus[dealt++ % gpus.size()]);
  }
  if (dealt > gpus.size()) {
    warnings.push_back(fmt::format("{} ranks with --gpus-per-rank {} need {} GPUs, so they share the {} here",
                                   ranks, per_rank, dealt, gpus.size()));
  }
  return shares;
}

}  // namespace plait
