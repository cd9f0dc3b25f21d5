#include "launcher/plan/options/output_values.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/foreign_settings.hpp"
#include "base/text.hpp"
#include "launcher/plan/option_values.hpp"
#include "launcher/plan/stdin_ranks.hpp"
#include "launcher/plan/wording.hpp"

namespace plait {
namespace {

struct Conversion {
  char letter;
  std::string_view pattern;
};

constexpr Conversion hydra_conversions[] = {{'r', "{rank}"},      {'h', "{host}"},    {'p', "{host_index}"},
                                            {'g', "{job_index}"}, {'t', "{seconds}"}, {'%', "%"}};
constexpr Conversion mpich_conversions[] = {{'d', "{rank}"}, {'w', "{job_index}"}, {'%', "%"}};
constexpr Conversion open_mpi_conversions[] = {
    {'r', "{rank}"}, {'R', "{padded_rank}"}, {'h', "{host}"}, {'n', "{job}"}, {'%', "%"}};

std::string converted(Line line, Use use, std::string_view text, std::span<const Conversion> conversions) {
  std::string pattern;
  for (; !text.empty(); text.remove_prefix(1)) {
    if (text.front() == '%' && text.size() > 1) {
      if (const auto known = std::ranges::find(conversions, text[1], &Conversion::letter);
          known != conversions.end()) {
        pattern += known->pattern;
        text.remove_prefix(1);
        continue;
      }
      line.warnings.push_back(fmt::format("{} in {} stands for nothing, and is kept as it is",
                                          in_quotes(text.substr(0, 2)), use.spelling));
    }
    pattern += literal_pattern(text.substr(0, 1));
  }
  return pattern;
}

// NAME or NAME=VALUE, where the name may be cut short.
class Directive {
 public:
  explicit Directive(std::string_view text) : name_(lower_case(text.substr(0, text.find('=')))) {
    if (name_.size() < text.size()) value_ = text.substr(name_.size() + 1);
  }

  bool is(std::string_view name) const { return name_.size() >= 3 && name.starts_with(name_); }
  bool is_switch(std::string_view name) const { return is(name) && (value_.empty() || parse_switch(value_)); }
  bool is_on() const { return parse_switch(value_).value_or(true); }
  bool has_value(std::string_view name) const { return is(name) && !value_.empty(); }
  const std::string& value() const { return value_; }

 private:
  std::string name_;
  std::string value_;
};

void note_directive(Line line, Use use, std::string_view text) {
  note_ignored(line, fmt::format("{} in {}", in_quotes(text), use.spelling));
}

bool apply_qualifier(OutputRequest& output, const Directive& word) {
  if (word.is_switch("nocopy")) {
    output.files_only = word.is_on();
  } else if (word.is_switch("copy")) {
    output.files_only = !word.is_on();
  } else if (word.is_switch("raw")) {
    output.is_raw = word.is_on();
  } else {
    return false;
  }
  return true;
}

bool apply_tag(OutputRequest& output, const Directive& word) {
  constexpr std::pair<std::string_view, std::string_view> tags[] = {
      {"tag", "[{job_number},{rank}]"},
      {"tag-detailed", "[{job_number},{rank}][{host}:{pid}]"},
      {"tag-fullname", "[{job},{rank}]"},
      {"rank", "[{rank}]"}};
  for (const auto& [name, pattern] : tags) {
    if (!word.is_switch(name)) continue;
    output.tag = word.is_on() ? OutputTag::open_mpi_5 : OutputTag::none;
    output.tag_patterns.fill(std::string(pattern));
    return true;
  }
  return false;
}

void write_under_directory(OutputRequest& output, std::string_view directory) {
  output.files.fill(literal_pattern(directory) + "/{job}/rank.{padded_rank}/{stream}");
}

// A path may have colons of its own, so what follows the last one counts only if it is all qualifiers.
std::string take_qualifiers(OutputRequest& output, const std::string& text) {
  const std::size_t colon = text.rfind(':');
  if (colon == text.npos || colon == 0) return text;
  const std::vector<std::string> words = split(lower_case(text.substr(colon + 1)), ",");
  const auto is_qualifier = [](const std::string& word) {
    return word == "nocopy" || word == "copy" || word == "raw" || word == "nojobid";
  };
  if (words.empty() || !std::ranges::all_of(words, is_qualifier)) return text;
  for (const std::string& word : words) {
    if (!apply_qualifier(output, Directive(word))) output.folder_has_job_level = false;
  }
  return take_qualifiers(output, text.substr(0, colon));
}

}  // namespace

std::string from_hydra_pattern(Line line, Use use) {
  return converted(line, use, use.values[0], hydra_conversions);
}
std::string from_mpich_prefix(Line line, Use use) {
  return converted(line, use, use.values[0], mpich_conversions);
}

void set_stdin_ranks(Line line, Use use) {
  const StdinRanks ranks(use.values[0], use.spelling);
  const std::string variable(StdinRanks::variable);
  line.job.stdin_rank = ranks.highest_named();
  line.variables.erase(variable);
  if (ranks.are_several()) line.variables[variable] = use.values[0];
}

void set_output_filename(Line line, Use use) {
  line.job.output.folder = take_qualifiers(line.job.output, use.values[0]);
}

void set_output_directory(Line line, Use use) {
  if (use.values[0].empty()) fail("{} must be followed by a folder's name", use.spelling);
  write_under_directory(line.job.output, take_qualifiers(line.job.output, use.values[0]));
}

void apply_output_directives(Line line, Use use) {
  OutputRequest& output = line.job.output;
  std::string file;
  bool file_is_pattern = false;
  for (const std::string& text : split(use.values[0], ",:")) {
    const Directive word(text);
    if (apply_tag(output, word) || apply_qualifier(output, word)) continue;
    if (word.is_switch("timestamp")) {
      output.timestamp = word.is_on() ? Timestamp::open_mpi_5 : Timestamp::none;
    } else if (word.is_switch("merge-stderr-to-stdout")) {
      output.merges_stderr = word.is_on();
    } else if (word.has_value("directory")) {
      write_under_directory(output, word.value());
    } else if (word.has_value("filename")) {
      file = word.value();
    } else if (word.is_switch("pattern")) {
      file_is_pattern = word.is_on();
    } else {
      note_directive(line, use, text);
    }
  }
  if (file.empty()) return;
  const std::string stem = file_is_pattern ? converted(line, use, file, open_mpi_conversions)
                                           : literal_pattern(file) + ".{job}.{padded_rank}";
  output.files = {stem + ".out", stem + ".err"};
}

void apply_runtime_options(Line line, Use use) {
  for (const std::string& text : split(use.values[0], ",")) {
    const Directive word(text);
    if (word.is_switch("error-nonzero-status")) {
      line.job.output.on_bad_status = word.is_on() ? OnBadStatus::end_job : OnBadStatus::run_on_and_succeed;
    } else if (word.is_switch("donotlaunch")) {
      line.job.dry_run = word.is_on();
    } else if (word.has_value("timeout")) {
      set_timeout(line, {"timeout in --runtime-options", {word.value()}});
    } else {
      note_directive(line, use, text);
    }
  }
}

}  // namespace plait
