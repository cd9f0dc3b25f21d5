#include "launcher/plan/application_file.hpp"

#include <algorithm>
#include <utility>

#include "base/error.hpp"
#include "base/list_file.hpp"
#include "launcher/plan/option_reader.hpp"
#include "launcher/plan/wording.hpp"

namespace plait {
namespace {

// Reads up to the end of a program's arguments. Options in front of a colon belong to the program after it,
// which is how mpirun_rsh's files are written.
void take_listed_program(CommandLine& line, Arguments& rest) {
  std::vector<GivenOption> options;
  while (starts_with_option(rest) || (!rest.empty() && rest.front() == ":")) {
    if (rest.front() == ":") {
      rest = rest.subspan(1);
    } else if (options.emplace_back(take_option(rest)).row->spellings.starts_with("--app ")) {
      fail("an application file cannot name another one");
    }
  }
  if (!rest.empty() && rest.front() == "--") rest = rest.subspan(1);
  const Arguments arguments(rest.begin(), std::ranges::find(rest, ":"));
  rest = rest.subspan(arguments.size());

  if (!arguments.empty())
    line.programs.emplace_back().program.arguments.assign(arguments.begin(), arguments.end());
  const std::optional<int> ranks_before = line.programs.back().ranks;
  for (const GivenOption& option : options) apply_option(line, option);
  if (arguments.empty()) {
    if (line.programs.back().ranks == ranks_before) return;
    fail("there is a number of ranks, but no program; to continue a line, end it with a backslash");
  }
  if (line.listed_programs.size() == max_listed_programs) {
    fail("there are more than the limit of {} programs", max_listed_programs);
  }
  line.listed_programs.push_back(std::move(line.programs.back()));
  line.programs.pop_back();
}

bool names_hosts(const ProgramRequest& request) {
  return !request.host_lists.empty() || !request.host_file.empty();
}

void inherit(Program& program, const Program& defaults) {
  program.variables.insert(defaults.variables.begin(), defaults.variables.end());
  if (program.directory.empty()) program.directory = defaults.directory;
  std::ranges::copy(defaults.search_path, std::back_inserter(program.search_path));
  std::ranges::copy(defaults.hidden_variables, std::back_inserter(program.hidden_variables));
}

}  // namespace

void parse_application_file(CommandLine& line, std::string_view text, std::string_view path) {
  bool is_empty = true;
  for_each_command(text, path, [&](Arguments rest) {
    is_empty = false;
    while (!rest.empty()) take_listed_program(line, rest);
  });
  if (is_empty) fail("{} lists no program; write a line for each, such as -n 4 ./program", path);
}

void adopt_listed_programs(CommandLine& line) {
  if (line.listed_programs.empty()) return;
  std::vector<ProgramRequest> listed = std::exchange(line.listed_programs, {});
  const ProgramRequest defaults = std::move(line.programs.back());
  line.programs.pop_back();
  if (!defaults.program.arguments.empty()) {
    fail("{} follows an application file that lists programs too; put ' : ' in front of it",
         in_quotes(defaults.program.arguments.front()));
  }

  // The other programs without hosts share this one's.
  if (const auto first = std::ranges::find_if_not(listed, names_hosts); first != listed.end()) {
    first->host_lists = defaults.host_lists;
    first->host_file = defaults.host_file;
    first->keeps_host_order = defaults.keeps_host_order;
    if (listed.size() > 1 && !first->ranks) first->ranks = 1;
  }
  if (listed.size() == 1 && !listed.front().ranks) listed.front().ranks = defaults.ranks;
  std::int64_t ranks = 0;
  for (ProgramRequest& request : listed) {
    ranks += request.ranks.value_or(1);
    if (!request.host_lists.empty() && request.host_file.empty())
      request.host_file = defaults.host_file;  // for +n0
    inherit(request.program, defaults.program);
    line.programs.push_back(std::move(request));
  }
  if (defaults.ranks && *defaults.ranks != ranks) {
    line.warnings.push_back(
        fmt::format("-n {} is ignored, since the application file counts the ranks", *defaults.ranks));
  }
}

}  // namespace plait
