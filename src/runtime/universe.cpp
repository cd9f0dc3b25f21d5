#include "runtime/universe.hpp"

#include <fmt/core.h>

#include <fstream>
#include <set>

#include "base/text.hpp"

namespace plait {
namespace {

// Such as 4(x2),1.
int sum_of_task_counts(std::string_view list) {
  int sum = 0;
  for (const std::string& entry : split(list, ",")) {
    int tasks = 1;
    for (const std::string& factor : split(entry, "(x)"))
      tasks *= parse_number<std::uint16_t>(factor).value_or(0) % 32'768;
    sum = std::min(sum + std::min(tasks, 1 << 20), 1 << 20);
  }
  return sum;
}

int count_lines(const std::string& path) {
  std::ifstream file(path);
  int lines = 0;
  for (std::string line; std::getline(file, line);) lines += trim(line).empty() ? 0 : 1;
  return lines;
}

}  // namespace

std::optional<int> stated_slots(const Environment& environment) {
  const auto text = [&](std::string_view name) {
    const auto variable = environment.find(name);
    return variable == environment.end() ? std::string() : std::string(trim(variable->second));
  };
  const auto number = [&](std::string_view name) { return parse_number<int>(text(name)).value_or(0); };
  int slots = number("MPIEXEC_UNIVERSE_SIZE");
  // Inside a step on some of the job's nodes, the task counts are the step's.
  const std::string step_nodes = text("SLURM_STEP_NODELIST");
  const bool is_in_part = !step_nodes.empty() && step_nodes != text("SLURM_JOB_NODELIST");
  if (slots <= 0)
    slots = sum_of_task_counts(text(is_in_part ? "SLURM_JOB_CPUS_PER_NODE" : "SLURM_TASKS_PER_NODE"));
  if (slots <= 0 && !text("PBS_NODEFILE").empty()) slots = count_lines(text("PBS_NODEFILE"));
  if (slots <= 0 && !text("PE_HOSTFILE").empty()) slots = number("NSLOTS");
  if (slots <= 0) slots = number("LSB_DJOB_NUMPROC");
  return slots > 0 ? std::optional(slots) : std::nullopt;
}

// hwloc would take milliseconds.
int count_cores(const std::string& cpus) {
  std::set<std::string> cores;
  for (const std::string& range : split(cpus, ",")) {
    const std::vector<std::string> ends = split(range, "-");
    const int last = ends.empty() ? -1 : parse_number<std::uint16_t>(ends.back()).value_or(0);
    for (int cpu = ends.empty() ? 0 : parse_number<std::uint16_t>(ends.front()).value_or(0); cpu <= last;
         ++cpu) {
      std::string siblings;
      std::ifstream(fmt::format("/sys/devices/system/cpu/cpu{}/topology/thread_siblings_list", cpu)) >>
          siblings;
      cores.insert(siblings.empty() ? std::to_string(cpu) : siblings);
    }
  }
  return static_cast<int>(cores.size());
}

}  // namespace plait
