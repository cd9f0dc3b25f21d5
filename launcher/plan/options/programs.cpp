#include <algorithm>

#include "base/error.hpp"
#include "base/list_file.hpp"
#include "base/text.hpp"
#include "launcher/plan/application_file.hpp"
#include "launcher/plan/machine.hpp"
#include "launcher/plan/option_values.hpp"
#include "launcher/plan/options/groups.hpp"

namespace plait {
namespace {

void add_search_path(Program& program, Use use) {
  std::ranges::copy(split(use.values[0], ":"), std::back_inserter(program.search_path));
}

void set_exec_agent(Line line, Use use) { line.common.arguments = split(use.values[0], " "); }

void offer_exec_agent(Line line, Use use) {
  if (!line.common.arguments.empty()) return;
  set_exec_agent(line, use);
  const std::string& command = line.common.arguments.front();
  if (!is_command(command, value_of(line.job.environment, "PATH"))) fail("{} is not found", command);
}

void set_universe_size(Line line, Use use) {
  const std::string word = lower_case(use.values[0]);
  if (word != "system" && word != "infinite") line.universe_size = parse_count(word, use.spelling, 0);
}

constexpr Option program_options[] = {
    {"--app -configfile", "FILE", "Read the programs from FILE: a line for each, with its options.",
     [](Line line, Use use) { parse_application_file(line, read_list_file(use.values[0]), use.values[0]); }},
    {"--wdir -wd -gwdir", "FOLDER", "Start this program, and those after it, in FOLDER.",
     [](Line line, Use use) { line.programs.back().program.directory = use.values[0]; }},
    {"--set-cwd-to-session-dir", "",
     "Start all ranks in a new folder, which is removed afterwards if they leave it empty. It lies in "
     "TMPDIR, or in the working folder if the job has other hosts.",
     [](Line line, Use) { line.wants_session_directory = true; }},
    {"--path", "FOLDERS", "Look for this program in these folders before PATH.",
     [](Line line, Use use) { add_search_path(line.programs.back().program, use); }},
    {"-gpath", "FOLDERS", "The same for all programs.",
     [](Line line, Use use) { add_search_path(line.common, use); }},
    {"--exec-agent", "COMMAND", "Put COMMAND in front of every program.", set_exec_agent},
    {"-usize", "N", "MPI_UNIVERSE_SIZE. By default, and with SYSTEM or INFINITE: the slots.",
     set_universe_size},
    {"--abi", "standard|mpich|openmpi|none",
     "The binary interface to preload, where the program does not show which one it needs. none leaves the "
     "loader alone.",
     set_abi},
};

constexpr LaunchVariable program_variables[] = {
    {"orte_fork_agent prte_exec_agent odls_base_exec_agent",
     "As --exec-agent, if mpirun's host has the command.", offer_exec_agent},
    {"MPIEXEC_UNIVERSE_SIZE", "As -usize.",
     [](Line line, Use use) {
       if (!line.universe_size) set_universe_size(line, use);
     }},
};

}  // namespace

const OptionGroup program_group = {"Programs", Fate::honoured, program_options, program_variables};

}  // namespace plait
