#include "launcher/plan/mpirun_rsh.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/text.hpp"
#include "launcher/plan/application_file.hpp"
#include "launcher/plan/options/groups.hpp"
#include "launcher/plan/wording.hpp"

namespace plait {
namespace {

constexpr Option mpirun_rsh_options[] = {
    {"-hostfile", "FILE", "As -machinefile: ranks follow the order of the lines.",
     [](Line line, Use use) {
       apply_as(line, {"-machinefile", use.values[0]});
     }},
    {"-config", "FILE", "As --app. Its lines read -n 4 : ./program.",
     [](Line line, Use use) {
       apply_as(line, {"--app", use.values[0]});
     }},
    {"-rsh", "", "Use rsh in place of ssh.",
     [](Line line, Use) {
       apply_as(line, {"-launcher-exec", "rsh"});
     }},
    {"-ssh -legacy -fastssh", "", "Never needed: mpirun chooses how to start on other hosts."},
    {"-export -export-all", "", "Never needed: ranks get the whole environment."},
    {"-show", "", "As --dry-run.", [](Line line, Use) { line.job.dry_run = true; }},
    {"-v", "", "As --version.", [](Line line, Use) { line.action = CommandLine::Action::version; }},
};

bool can_be_host(const std::string& word) {
  return !word.starts_with('-') && word.find_first_of("/=") == word.npos;
}

bool is_assignment(std::string_view word) {
  const std::size_t equals = word.find('=');
  return equals != word.npos && equals < word.find('/');
}

// There is a host for each rank, unless options say where the ranks go.
std::size_t host_count(const CommandLine& line, Arguments rest) {
  const ProgramRequest& request = line.programs.back();
  if (!request.host_file.empty() || !request.host_lists.empty()) return 0;
  if (!line.listed_programs.empty()) return std::ranges::find_if_not(rest, can_be_host) - rest.begin();
  const std::size_t ranks = request.ranks.value_or(0);
  if (line.mapping.ranks_per_object) return 0;
  const std::size_t names = std::ranges::find_if_not(rest, can_be_host) - rest.begin();
  if (names >= ranks && rest.size() > ranks) return ranks;
  // A word with a slash or a variable must follow the hosts. Without one, the first name may be the
  // program's.
  if (names > 0 && names < rest.size() && !rest[names].starts_with('-')) {
    fail("-np is {}, but {} before {}; name a host for each rank, or use -hostfile", ranks,
         counted(names, "host") + (names == 1 ? " stands" : " stand"), rest[names]);
  }
  return 0;
}

}  // namespace

const OptionGroup mpirun_rsh_group = {"Only for mpirun_rsh", Fate::honoured, mpirun_rsh_options};

void parse_mpirun_rsh(CommandLine& line, Arguments rest) {
  line.programs.emplace_back();
  apply_options(line, rest, mpirun_rsh_group);
  if (line.action != CommandLine::Action::run) return;
  if (const std::size_t hosts = host_count(line, rest); hosts > 0) {
    apply_as(line, {"-hosts", join(rest.first(hosts), ",")});
    rest = rest.subspan(hosts);
  }
  for (; !rest.empty() && is_assignment(rest.front()); rest = rest.subspan(1)) {
    apply_as(line, {"-genv", rest.front()});
  }
  if (rest.empty() && line.listed_programs.empty()) {
    fail(
        "there is no program to run; usage: mpirun_rsh -np N [HOST...] [NAME=VALUE...] PROGRAM "
        "[ARGUMENT...]");
  }
  line.programs.back().program.arguments.assign(rest.begin(), rest.end());
  adopt_listed_programs(line);
}

}  // namespace plait
