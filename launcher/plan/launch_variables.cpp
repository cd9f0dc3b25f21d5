#include "launcher/plan/launch_variables.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/foreign_settings.hpp"
#include "base/text.hpp"
#include "launcher/plan/option_reader.hpp"
#include "launcher/plan/options/policies.hpp"

namespace plait {
namespace {

struct SetVariable {
  const LaunchVariable* row = nullptr;
  Fate fate = Fate::honoured;
  std::string name;
  std::string value;
};

// Calls `visit` with each full name in the table, in order.
template <class Visit>
void for_each_launch_variable(Visit visit) {
  for (const OptionGroup& group : option_groups()) {
    for (const LaunchVariable& row : group.variables) {
      for (const std::string& name : full_variable_names(row.names)) visit(row, group.fate, name);
    }
  }
}

// Those that have a row, in the table's order. The ones that only a name with `*` covers come last.
std::vector<SetVariable> launch_variables_in(const Environment& environment) {
  std::vector<SetVariable> named;
  std::vector<SetVariable> covered;
  for_each_launch_variable([&](const LaunchVariable& row, Fate fate, std::string_view name) {
    const bool is_family = name.ends_with('*');
    if (is_family) name.remove_suffix(1);
    for (auto at = environment.lower_bound(name); at != environment.end(); ++at) {
      if (is_family ? !at->first.starts_with(name) : at->first != name) break;
      (is_family ? covered : named).push_back({&row, fate, at->first, std::string(trim(at->second))});
    }
  });
  for (SetVariable& variable : covered) {
    const bool has_row = std::ranges::count(named, variable.name, &SetVariable::name) > 0;
    if (!has_row && !is_known_foreign_setting(variable.name)) named.push_back(std::move(variable));
  }
  std::erase_if(named, [](const SetVariable& variable) { return variable.value.empty(); });
  return named;
}

void note_fate(const SetVariable& variable, std::vector<std::string>& notes) {
  if (variable.fate == Fate::ignored || variable.fate == Fate::refused) {
    notes.push_back(fate_message(Fate::ignored, variable.name, variable.row->help));
  }
}

void apply_or_note(CommandLine& line, const SetVariable& variable) {
  CommandLine before = line;
  try {
    variable.row->apply(line, {variable.name, {variable.value}});
  } catch (const Error& error) {
    line = std::move(before);
    note_bad_value(line, {variable.name}, error.what());
  }
}

}  // namespace

bool has_launch_variable_row(std::string_view name) {
  return !launch_variables_in({{std::string(name), "set"}}).empty();
}

std::vector<std::string> apply_launch_variables(CommandLine& line, std::span<const std::string> passed_over) {
  std::vector<SetVariable> variables = launch_variables_in(line.job.environment);
  // Of one row's names, one that an option such as --mca has set comes first, and so wins.
  for (auto first = variables.begin(); first != variables.end();) {
    const auto last =
        std::find_if(first, variables.end(), [&](const SetVariable& next) { return next.row != first->row; });
    std::stable_partition(
        first, last, [&](const SetVariable& variable) { return line.variables.contains(variable.name); });
    first = last;
  }
  std::vector<std::string> placing;
  for (const SetVariable& variable : variables) {
    if (variable.row->apply == nullptr) {
      note_fate(variable, line.warnings);
    } else if (std::ranges::count(passed_over, variable.name) == 0) {
      const Mapping before = line.mapping;
      apply_or_note(line, variable);
      if (line.mapping != before) placing.push_back(variable.name);
    }
  }
  return placing;
}

void note_launch_variables(const Environment& variables, std::vector<std::string>& notes) {
  if (variables.empty()) return;
  for (const SetVariable& variable : launch_variables_in(variables)) {
    note_fate(variable, notes);
    if (variable.fate != Fate::honoured) continue;
    notes.push_back(fmt::format("{} is ignored for one program of several; set it for the job, with -genv",
                                variable.name));
  }
}

}  // namespace plait
