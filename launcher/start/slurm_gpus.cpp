#include "launcher/start/slurm_gpus.hpp"

#include <cstdio>

#include "base/error.hpp"
#include "base/text.hpp"
#include "launcher/plan/node_list.hpp"
#include "launcher/system/pipes.hpp"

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

GpuCounts uneven_gpu_counts(const Environment& environment) {
  if (!environment.contains("SLURM_GPUS") && !environment.contains("SLURM_GPUS_PER_TASK")) return {};
  // NOLINTNEXTLINE(bugprone-command-processor): the command is fixed, and the shell quotes its one variable
  FILE* scontrol = popen(R"(scontrol --details show job "$SLURM_JOB_ID" </dev/null)", "re");
  if (scontrol == nullptr) fail_with_errno("run scontrol");
  std::string details;
  while (const auto more = read_some(fileno(scontrol))) details += *more;
  if (pclose(scontrol) != 0)
    fail("scontrol cannot tell which GPUs the job has; ask for them with --gpus-per-node");
  return parse_gpu_counts(details);
}

}  // namespace plait
