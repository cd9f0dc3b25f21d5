// Run by the build: fills the @NAME@ marks of a man page, a completion script or a page of the docs from the
// tables of options and settings.

#include <fstream>
#include <iostream>
#include <map>

#include "base/error.hpp"
#include "base/list_file.hpp"
#include "base/settings.hpp"
#include "base/text.hpp"
#include "launcher/plan/option_table.hpp"
#include "launcher/tools/manual/markdown_tables.hpp"

namespace plait {
namespace {

std::string replace_all(std::string text, std::string_view old, std::string_view replacement) {
  for (std::size_t at = 0; (at = text.find(old, at)) != text.npos; at += replacement.size()) {
    text.replace(at, old.size(), replacement);
  }
  return text;
}

std::string roff(std::string_view text) {
  return "\\&" + replace_all(replace_all(replace_all(std::string(text), "\\", "\\e"), "-", "\\-"), "`", "");
}

std::string group_as_roff(const OptionGroup& group) {
  if (group.options.empty()) return "";
  std::string text = fmt::format(".SS {}\n", group.title);
  for (const Option& option : group.options) {
    text += fmt::format(".TP\n\\fB{}\\fR \\fI{}\\fR\n{}\n", roff(join(split(option.spellings, " "), ", ")),
                        roff(replace_all(std::string(option.values), "|", " | ")), roff(option.help));
  }
  return text;
}

std::string options_as_roff() {
  std::string text;
  for (const OptionGroup& group : option_groups()) text += group_as_roff(group);
  return std::string(trim(text + group_as_roff(mpirun_rsh_group)));
}

std::string settings_as_roff() {
  std::string text;
  for (const SettingInfo& setting : setting_table()) {
    const std::string preset =
        setting.default_value.empty() ? "" : "; default " + roff(setting.default_value);
    text +=
        fmt::format(".TP\n\\fB{}\\fR ({}{})\n{}\n", setting.name, setting.unit, preset, roff(setting.help));
  }
  return std::string(trim(text));
}

// The entries of a bash associative array, from each spelling to the placeholders of the values that it
// needs.
std::string options_as_bash() {
  std::vector<std::string> entries;
  for (const OptionGroup& group : option_groups()) {
    if (group.fate == Fate::refused) continue;
    for (const Option& option : group.options) {
      for (const std::string& spelling : split(option.spellings, " ")) {
        entries.push_back(
            fmt::format("[{}]='{}'", spelling, option.values.starts_with('[') ? "" : option.values));
      }
    }
  }
  return join(entries, "\n    ");
}

}  // namespace
}  // namespace plait

int main(int argc, char** argv) try {
  using namespace plait;
  if (argc != 3) fail("usage: write_manual TEMPLATE OUTPUT");
  const std::map<std::string, std::string> marks = {{"@VERSION@", PLAIT_VERSION},
                                                    {"@OPTIONS@", options_as_roff()},
                                                    {"@SETTINGS@", settings_as_roff()},
                                                    {"@OPTION_VALUES@", options_as_bash()},
                                                    {"@OPTION_TABLES@", options_as_markdown()},
                                                    {"@VARIABLE_TABLES@", variables_as_markdown()},
                                                    {"@MPIRUN_RSH_TABLE@", mpirun_rsh_as_markdown()}};
  std::string text = read_list_file(argv[1]);
  for (const auto& [mark, content] : marks) text = replace_all(text, mark, content);
  if (!(std::ofstream(argv[2]) << text << std::flush)) fail("cannot write {}", argv[2]);
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
