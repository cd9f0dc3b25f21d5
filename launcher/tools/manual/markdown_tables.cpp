#include "launcher/tools/manual/markdown_tables.hpp"

#include <algorithm>

#include "base/foreign_transports.hpp"
#include "launcher/plan/option_table.hpp"

namespace plait {
namespace {

std::string as_code(std::string_view text) {
  std::string code = "`";
  for (const char letter : text) code += letter == '|' ? "\\|" : std::string(1, letter);
  return code + '`';
}

std::string code_list(std::string_view names) {
  std::vector<std::string> words = split(names, " ");
  std::ranges::transform(words, words.begin(), as_code);
  return join(words, ", ");
}

// The help is plain text for a terminal. Here its options, variables and patterns are set as code.
std::string marked_up(std::string_view help) {
  std::vector<std::string> words = split(help, " ");
  for (std::string& word : words) {
    const std::size_t start = word.find_first_not_of('(');
    const std::size_t end = word.find_last_not_of(".,;:)") + 1;
    if (start >= end || word.find('`') != word.npos) continue;
    const std::string core = word.substr(start, end - start);
    if (core.starts_with('-') || core.starts_with('+') || core.find_first_of("_=*[<>%|/:^") != core.npos) {
      word = word.substr(0, start) + as_code(core) + word.substr(end);
    }
  }
  std::string text = join(words, " ");
  for (std::size_t at = 0; (at = text.find("` `")) != text.npos;) text.replace(at, 3, " ");
  return text;
}

std::string table_head(std::string_view subject, Fate fate) {
  const char* column = fate == Fate::honoured ? "Meaning" : fate == Fate::refused ? "What to do" : "Why";
  return fmt::format("| {} | {} |\n|---|---|\n", subject, column);
}

std::string option_table(const OptionGroup& group) {
  std::string text = table_head("Option", group.fate);
  for (const Option& option : group.options) {
    text += fmt::format("| {}{} | {} |\n", code_list(option.spellings),
                        option.values.empty() ? "" : ' ' + as_code(option.values), marked_up(option.help));
  }
  return text;
}

template <class Rows>
std::string variable_section(std::string_view title, Fate fate, const Rows& rows) {
  if (rows.empty()) return "";
  std::string text = fmt::format("### {}\n\n{}", title, table_head("Variable", fate));
  for (const auto& row : rows)
    text += fmt::format("| {} | {} |\n", code_list(row.names), marked_up(row.help));
  return text + '\n';
}

}  // namespace

std::string options_as_markdown() {
  std::string text;
  for (const OptionGroup& group : option_groups()) {
    if (!group.options.empty()) text += fmt::format("### {}\n\n{}\n", group.title, option_table(group));
  }
  return std::string(trim(text));
}

std::string variables_as_markdown() {
  std::string text =
      variable_section("Transports, under any launcher", Fate::honoured, foreign_transport_variables()) +
      variable_section("Other settings, under any launcher", Fate::honoured, foreign_setting_variables());
  for (const OptionGroup& group : option_groups())
    text += variable_section(group.title, group.fate, group.variables);
  text += variable_section("Passed over in silence, under any launcher", Fate::needless,
                           quiet_foreign_variables());
  return std::string(trim(text));
}

std::string mpirun_rsh_as_markdown() { return std::string(trim(option_table(mpirun_rsh_group))); }

}  // namespace plait
