#include "launcher/plan/option_reader.hpp"

#include <fnmatch.h>

#include <algorithm>

#include "base/error.hpp"
#include "base/text.hpp"
#include "launcher/plan/suggestion.hpp"

namespace plait {
namespace {

const Option* row_in(const OptionGroup& group, std::string_view given) {
  const std::string_view name = without_dashes(given);
  for (const Option& option : group.options) {
    if (option.spellings.find(name) == name.npos) continue;
    for (const std::string& spelling : split(option.spellings, " ")) {
      if (without_dashes(spelling) == name) return &option;
    }
  }
  return nullptr;
}

GivenOption find_option(std::string_view given, const OptionGroup& dialect) {
  if (const Option* row = row_in(dialect, given)) return {row, dialect.fate, {given}};
  for (const OptionGroup& group : option_groups()) {
    if (const Option* row = row_in(group, given)) return {row, group.fate, {given}};
  }
  if (const auto meant = mistyped_option(given)) fail("unknown option {}; did you mean {}?", given, *meant);
  fail("unknown option {}; mpirun --help lists Plait's, and docs/migrating.md those of other launchers",
       given);
}

// Whether `word` is the optional value, and not the program or the next option.
bool is_optional_value(std::string_view placeholder, const std::string& word) {
  if (placeholder == "[N]") return parse_number<int>(word).has_value();
  return std::ranges::any_of(split(placeholder, "[|]"), [&](const std::string& choice) {
    return fnmatch(choice.c_str(), word.c_str(), 0) == 0;
  });
}

}  // namespace

std::string_view without_dashes(std::string_view spelling) {
  return spelling.substr(spelling.starts_with("--") ? 2 : 1);
}

bool starts_with_option(Arguments words) {
  return !words.empty() && words.front().starts_with('-') && words.front() != "--";
}

GivenOption take_option(Arguments& rest, const OptionGroup& dialect) {
  const std::string_view argument = rest.front();
  rest = rest.subspan(1);
  GivenOption option = find_option(argument.substr(0, argument.find('=')), dialect);
  auto& [spelling, values] = option.use;
  const std::vector<std::string> placeholders = split(option.row->values, " ");

  if (spelling != argument) values.emplace_back(argument.substr(spelling.size() + 1));
  if (values.size() > placeholders.size()) fail("{} takes no value", spelling);
  while (values.size() < placeholders.size()) {
    if (const std::size_t equals = values.empty() ? argument.npos : values[0].find('=');
        equals != argument.npos) {  // NAME=VALUE stands for NAME VALUE
      values = {values[0].substr(0, equals), values[0].substr(equals + 1)};
      break;
    }
    const std::string& placeholder = placeholders[values.size()];
    if (placeholder.starts_with('[') && (rest.empty() || !is_optional_value(placeholder, rest.front())))
      break;
    if (rest.empty()) fail("{} must be followed by {}", spelling, option.row->values);
    values.push_back(rest.front());
    rest = rest.subspan(1);
  }
  return option;
}

void apply_option(CommandLine& line, const GivenOption& option) {
  if (option.row->apply != nullptr) return option.row->apply(line, option.use);
  if (option.fate == Fate::honoured || option.fate == Fate::needless) return;
  std::string message = fate_message(option.fate, option.use.spelling, option.row->help);
  if (option.fate == Fate::refused) fail("{}", message);
  line.warnings.push_back(std::move(message));
}

void apply_options(CommandLine& line, Arguments& rest, const OptionGroup& dialect) {
  while (line.action == CommandLine::Action::run && starts_with_option(rest)) {
    apply_option(line, take_option(rest, dialect));
  }
  if (!rest.empty() && rest.front() == "--") rest = rest.subspan(1);
}

void apply_as(CommandLine& line, const std::vector<std::string>& words) {
  Arguments rest = words;
  apply_options(line, rest);
}

std::string fate_message(Fate fate, std::string_view name, std::string_view help) {
  return fmt::format("{} {}{}{}", name,
                     fate == Fate::refused ? "is not supported" : "has no meaning in Plait and is ignored",
                     help.empty() ? "" : ". ", help);
}

}  // namespace plait
