#include "launcher/plan/job_variables.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/foreign_settings.hpp"
#include "base/list_file.hpp"
#include "base/settings.hpp"
#include "base/text.hpp"
#include "launcher/plan/option_reader.hpp"
#include "launcher/plan/option_values.hpp"
#include "launcher/plan/wording.hpp"

namespace plait {
namespace {

// An option wins over the environment.
std::string parameter_value(const CommandLine& line, const std::string& parameter) {
  const std::string name = "OMPI_MCA_" + parameter;
  return std::string(value_of(line.variables.contains(name) ? line.variables : line.job.environment, name));
}

// A command line that holds only variables, so that it can be dropped whole, or laid under the real one.
CommandLine blank_line(const CommandLine& line) {
  CommandLine blank;
  blank.programs.emplace_back();
  blank.job.environment = line.job.environment;
  return blank;
}

// Throws, before it changes anything, on a value that would stop the job.
void lay_under(CommandLine& line, const CommandLine& defaults) {
  Environment trial = defaults.variables;
  std::vector<std::string> notes;
  map_foreign_settings(trial, notes);
  Settings::read(trial, notes);

  for (const auto& variable : defaults.variables) {
    const bool is_parameter = variable.first.starts_with("OMPI_MCA_");
    if (is_parameter && line.job.environment.contains(variable.first)) continue;
    if (std::ranges::count(line.exported, variable.first) == 0) line.variables.insert(variable);
  }
  std::ranges::copy(defaults.exported, std::back_inserter(line.exported));
}

// A line is `NAME = VALUE`, or has the options -x, -genv and --mca.
void parse_parameter_line(CommandLine& line, Arguments words) {
  if (!starts_with_option(words)) {
    const std::string text = join(words, " ");
    const std::size_t equals = text.find('=');
    const std::string name(trim(text.substr(0, equals)));
    if (equals == text.npos || name.find(' ') != name.npos) fail("{} is not NAME = VALUE", in_quotes(text));
    return apply_as(line, {"--mca", name, std::string(trim(text.substr(equals + 1)))});
  }
  while (!words.empty()) {
    const std::string_view name = starts_with_option(words) ? without_dashes(words.front()) : "";
    if (name != "x" && name != "mca" && name != "genv")
      fail("{} is not -x or --mca", in_quotes(words.front()));
    apply_option(line, take_option(words));
  }
}

// Intel MPI's -tune names a binary file, which a job can do without.
void import_parameter_file(CommandLine& line, const std::string& path) {
  CommandLine defaults = blank_line(line);
  try {
    for_each_command(read_list_file(path), path,
                     [&](Arguments words) { parse_parameter_line(defaults, words); });
    lay_under(line, defaults);
  } catch (const Error& error) {
    line.warnings.push_back(fmt::format("a parameter file is ignored: {}", error.what()));
  }
}

void import_environment_list(CommandLine& line) {
  const std::string list = parameter_value(line, "mca_base_env_list");
  if (list.empty()) return;
  const std::string delimiter = parameter_value(line, "mca_base_env_list_delimiter");
  CommandLine defaults = blank_line(line);
  try {
    for (const std::string& entry : split(list, delimiter.empty() ? ";" : delimiter)) {
      export_variable(defaults, entry, in_quotes(entry));
    }
    lay_under(line, defaults);
  } catch (const Error& error) {
    line.warnings.push_back(fmt::format("mca_base_env_list is ignored: {}", error.what()));
  }
}

}  // namespace

void share_variable(CommandLine& line, const OptionUse& name_and_value) {
  const std::string& name = name_and_value.values[0];
  const bool is_taken = line.programs.size() > 1 &&
                        (line.variables.contains(name) || std::ranges::count(line.exported, name) > 0);
  set_variable(is_taken ? line.programs.back().program.variables : line.variables, name_and_value);
}

void export_variable(CommandLine& line, std::string_view text, std::string_view source) {
  if (const std::size_t equals = text.find('='); equals != text.npos) {
    return share_variable(
        line, {source, {std::string(text.substr(0, equals)), std::string(text.substr(equals + 1))}});
  }
  for (const std::string& name : matching_names(line.job.environment, text)) {
    const auto own = line.job.environment.find(name);
    if (line.programs.size() > 1 && line.variables.contains(name) && own != line.job.environment.end()) {
      line.programs.back().program.variables[name] = own->second;
    } else {
      line.exported.push_back(name);
    }
  }
}

std::vector<std::string> matching_names(const Environment& environment, std::string_view pattern) {
  if (!pattern.ends_with('*')) return {std::string(pattern)};
  pattern.remove_suffix(1);
  std::vector<std::string> names;
  for (const auto& variable : environment) {
    if (variable.first.starts_with(pattern)) names.push_back(variable.first);
  }
  return names;
}

void import_listed_variables(CommandLine& line) {
  std::vector<std::string> lists = line.parameter_files;
  for (const char* name : {"mca_base_envar_file_prefix", "mca_base_param_file_prefix", "mca_base_param_files",
                           "mca_param_files"}) {
    lists.push_back(parameter_value(line, name));
  }
  for (const std::string& path : split(join(lists, ","), ",:")) import_parameter_file(line, path);
  import_environment_list(line);
}

}  // namespace plait
