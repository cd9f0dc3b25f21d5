#include "launcher/plan/command_line.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "launcher/plan/application_file.hpp"
#include "launcher/plan/mpirun_rsh.hpp"
#include "launcher/plan/option_reader.hpp"

namespace plait {
namespace {

// Reads one program with its options, and returns the rest, from the colon on.
Arguments take_program(CommandLine& line, Arguments rest) {
  line.programs.emplace_back();
  apply_options(line, rest);
  if (line.action != CommandLine::Action::run) return {};
  const auto colon = std::ranges::find(rest, ":");
  if (colon == rest.begin() && line.listed_programs.empty()) {
    fail("there is no program to run{}; usage: mpirun [OPTION...] PROGRAM [ARGUMENT...]",
         line.programs.size() > 1 ? " after the colon" : "");
  }
  line.programs.back().program.arguments.assign(rest.begin(), colon);
  adopt_listed_programs(line);
  return {colon, rest.end()};
}

}  // namespace

CommandLine parse_command_line(std::string_view command, Arguments arguments,
                               const Environment& environment) {
  CommandLine line;
  line.job.environment = environment;
  if (command.substr(command.rfind('/') + 1) == "mpirun_rsh") {
    parse_mpirun_rsh(line, arguments);
    return line;
  }
  for (Arguments rest = take_program(line, arguments); !rest.empty();) {
    rest = take_program(line, rest.subspan(1));
  }
  return line;
}

std::string_view value_of(const Environment& environment, std::string_view name) {
  const auto found = environment.find(name);
  return found == environment.end() ? std::string_view() : found->second;
}

}  // namespace plait
