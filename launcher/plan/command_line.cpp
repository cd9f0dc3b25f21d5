#include "launcher/plan/command_line.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/foreign_settings.hpp"
#include "base/text.hpp"
#include "launcher/plan/option_table.hpp"
#include "launcher/plan/option_values.hpp"

namespace plait {
namespace {

using Arguments = std::span<const std::string>;

// Every vendor takes most of its options after either one dash or two.
std::string_view without_dashes(std::string_view spelling) {
  return spelling.substr(spelling.starts_with("--") ? 2 : 1);
}

const Option& find_option(std::string_view given) {
  std::vector<std::string> known;
  for (const OptionGroup& group : option_groups()) {
    for (const Option& option : group.options) {
      for (std::string& spelling : split(option.spellings, " ")) {
        if (without_dashes(spelling) == without_dashes(given)) return option;
        known.push_back(std::move(spelling));
      }
    }
  }
  fail("unknown option {}; did you mean {}? (mpirun --help lists them all)", given, nearest(given, known));
}

// Applies the option that `rest` starts with, and returns what follows it and its values.
Arguments take_option(CommandLine& line, Arguments rest) {
  const std::string_view argument = rest.front();
  rest = rest.subspan(1);
  OptionUse use{.spelling = argument.substr(0, argument.find('='))};
  const Option& option = find_option(use.spelling);
  const std::size_t wanted = split(option.values, " ").size();

  if (use.spelling != argument) use.values.emplace_back(argument.substr(use.spelling.size() + 1));
  if (use.values.size() > wanted) fail("{} takes no value", use.spelling);
  while (use.values.size() < wanted) {
    if (const std::size_t equals = use.values.empty() ? argument.npos : use.values[0].find('=');
        equals != argument.npos) {  // NAME=VALUE stands for NAME VALUE
      use.values = {use.values[0].substr(0, equals), use.values[0].substr(equals + 1)};
      break;
    }
    if (rest.empty()) fail("{} must be followed by {}", use.spelling, option.values);
    use.values.push_back(rest.front());
    rest = rest.subspan(1);
  }
  option.apply(line, use);
  return rest;
}

// Reads one program with its options, and returns the rest, from the colon on.
Arguments take_program(CommandLine& line, Arguments rest) {
  line.programs.emplace_back();
  while (!rest.empty() && rest.front().starts_with('-') && rest.front() != "--") {
    rest = take_option(line, rest);
    if (line.action != CommandLine::Action::run) return {};
  }
  if (!rest.empty() && rest.front() == "--") rest = rest.subspan(1);
  const auto colon = std::ranges::find(rest, ":");
  if (colon == rest.begin()) {
    fail("there is no program to run{}; usage: mpirun [OPTION...] PROGRAM [ARGUMENT...]",
         line.programs.size() > 1 ? " after the colon" : "");
  }
  line.programs.back().program.arguments.assign(rest.begin(), colon);
  return {colon, rest.end()};
}

std::vector<std::string> full_names(const LaunchVariable& variable) {
  std::vector<std::string> names;
  for (const std::string& name : split(variable.names, " ")) {
    if (std::isupper(static_cast<unsigned char>(name.front())) != 0) {
      names.push_back(name);
    } else {
      names.insert(names.end(), {"OMPI_MCA_" + name, "PRTE_MCA_" + name});
    }
  }
  return names;
}

}  // namespace

CommandLine parse_command_line(std::span<const std::string> arguments) {
  CommandLine line;
  for (Arguments rest = take_program(line, arguments); !rest.empty();) {
    rest = take_program(line, rest.subspan(1));
  }
  return line;
}

void apply_option_variables(CommandLine& line, const Environment& environment) {
  for (const OptionGroup& group : option_groups()) {
    for (const LaunchVariable& variable : group.variables) {
      for (const std::string& name : full_names(variable)) {
        const std::string_view value = trim(value_of(environment, name));
        if (!value.empty()) variable.apply(line, {name, {std::string(value)}});
      }
    }
  }
}

std::string_view value_of(const Environment& environment, std::string_view name) {
  const auto found = environment.find(name);
  return found == environment.end() ? std::string_view() : found->second;
}

}  // namespace plait
