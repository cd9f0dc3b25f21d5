#include "launcher/daemon/final_program.hpp"

#include <algorithm>

#include "launcher/elf/mpi_names.hpp"
#include "launcher/system/paths.hpp"

namespace plait {
namespace {

// Each runs the first program among its arguments.
constexpr std::string_view prefix_commands[] = {"chrt",   "env",     "nice", "nohup",   "numactl",
                                                "stdbuf", "taskset", "time", "timeout", "valgrind"};
constexpr std::string_view container_commands[] = {"apptainer", "singularity", "ch-run", "enroot", "shifter"};

}  // namespace

FinalProgram final_program_of(const ProcessSpec& command) {
  FinalProgram program;
  std::string prefix;
  bool has_other_path = false;
  for (const std::string& word : command.arguments) {
    if (prefix == "env") {
      program.has_no_variables |= word == "-i" || word == "-" || word == "--ignore-environment";
      program.has_loader_variable |= word.find("LD_") != word.npos;
      has_other_path |= word.starts_with("PATH=");
    }
    const auto path =
        prefix.empty() ? command.path : find_program(word, command.environment, command.directory);
    if (!path) continue;
    if (has_other_path && word.find('/') == word.npos) break;
    prefix = file_name_of(*path);
    if (std::ranges::count(prefix_commands, prefix) > 0) continue;
    program.is_in_container = std::ranges::count(container_commands, prefix) > 0;
    if (!program.is_in_container) program.file = read_elf(*path);
    break;
  }
  return program;
}

}  // namespace plait
