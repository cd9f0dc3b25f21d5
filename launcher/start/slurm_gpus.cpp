#include "launcher/start/slurm_gpus.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/text.hpp"
#include "launcher/plan/command_line.hpp"
#include "launcher/plan/hosts/node_list.hpp"
#include "launcher/plan/schedulers/command_output.hpp"

namespace plait {
namespace {

// In "gpu:a100:2(IDX:0,3),gpu:v100:1(IDX:1),mps:100(...)", each kind's count comes before its parenthesis.
int count_gpus(std::string_view resources) {
  int total = 0;
  for (const std::string& part : split(resources, ",")) {
    const std::vector<std::string> fields = split(part.substr(0, part.find('(')), ":");
    if (fields.size() >= 2 && fields.front() == "gpu") total += parse_number<int>(fields.back()).value_or(0);
  }
  return total;
}

}  // namespace

GpuCounts parse_gpu_counts(std::string_view details) {
  GpuCounts counts;
  for (const std::string& line : split(details, "\n")) {
    const std::vector<std::string> fields = split(line, " ");
    if (!line.starts_with("Nodes=") || !fields.back().starts_with("GRES=")) continue;
    const auto value = [](const std::string& field) { return field.substr(field.find('=') + 1); };
    for (const std::string& node : expand_node_list(value(fields.front())))
      counts[node] = count_gpus(value(fields.back()));
  }
  return counts;
}

GpuCounts uneven_gpu_counts(const Environment& environment, int het_group) {
  const auto variable = [&](std::string_view name) {
    return std::string(value_of(
        environment, het_group < 0 ? std::string(name) : fmt::format("{}_HET_GROUP_{}", name, het_group)));
  };
  const auto is_given = [&](std::string_view name) { return !variable(name).empty(); };
  if (!is_given("SLURM_GPUS") && !is_given("SLURM_GPUS_PER_TASK") && !is_given("SLURM_GPUS_PER_SOCKET") &&
      !is_given("SLURM_NTASKS_PER_GPU") && variable("SLURM_TRES_PER_TASK").find("gpu") == std::string::npos) {
    return {};
  }
  const auto details = command_output({"scontrol", "--details", "show", "job", variable("SLURM_JOB_ID")},
                                      std::chrono::seconds(30));
  if (!details) fail("scontrol cannot tell which GPUs the job has; ask for them with --gpus-per-node");
  GpuCounts counts = parse_gpu_counts(*details);
  if (het_group < 0) return counts;
  // The first group's id stands for the whole job.
  const std::vector<std::string> nodes = expand_node_list(variable("SLURM_JOB_NODELIST"));
  std::erase_if(counts, [&](const auto& count) { return std::ranges::count(nodes, count.first) == 0; });
  return counts;
}

}  // namespace plait
