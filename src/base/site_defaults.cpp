#include "base/site_defaults.hpp"

#include <unistd.h>

#include <algorithm>
#include <cerrno>

#include "base/error.hpp"
#include "base/foreign_settings.hpp"
#include "base/installation.hpp"
#include "base/list_file.hpp"
#include "base/quoting.hpp"
#include "base/settings.hpp"
#include "base/text.hpp"

namespace plait {
namespace {

// A line is NAME=VALUE. It may begin with `export`, and have blanks around the sign and within the value.
SiteDefault parse_default(std::span<const std::string> words) {
  if (words.front() == "export") words = words.subspan(1);
  const std::string text = join(words, " ");
  const std::size_t equals = text.find('=');
  std::string name(trim(text.substr(0, equals)));
  const auto is_of_a_name = [](unsigned char letter) { return std::isalnum(letter) != 0 || letter == '_'; };
  if (equals == text.npos || name.empty() || !std::ranges::all_of(name, is_of_a_name))
    fail("{} is not NAME=VALUE", in_quotes(text));
  for (char& letter : name) letter = char(std::toupper(letter));

  std::string value(trim(text.substr(equals + 1)));
  if (value.find_first_of("$`") != value.npos || value.starts_with('~'))
    fail("{} is {}, but nothing is expanded here; write the value out", name, in_quotes(value));
  if (value.find(" PLAIT_") != value.npos) fail("give each setting a line of its own");
  const auto has_lost_quotes = [&](const std::string& word) {
    return word.find(' ') != word.npos && !trim(word).ends_with(value);
  };
  if (std::ranges::any_of(words, has_lost_quotes)) fail("put the whole value of {} in quotes", name);
  return {std::move(name), std::move(value), {}};
}

std::string advice_on_unknown(const std::string& name) {
  std::vector<std::string> names;
  for (const SettingInfo& setting : setting_table()) names.emplace_back(setting.name);
  if (is_foreign_variable(name))
    return "this file takes only Plait's own, which `plait-info --settings` lists";
  return fmt::format("did you mean {}?", nearest(name.starts_with("PLAIT_") ? name : "PLAIT_" + name, names));
}

}  // namespace

std::string site_defaults_file() { return own_prefix() + "/etc/plait.conf"; }

SiteDefaults read_site_defaults(const std::string& path, std::vector<std::string>& warnings) {
  SiteDefaults defaults;
  if (access(path.c_str(), F_OK) != 0 && errno == ENOENT) return defaults;
  for_each_numbered_command(read_list_file(path), path, [&](std::size_t line, const auto& words) {
    SiteDefault entry = parse_default(words);
    entry.place = fmt::format("{}:{}", path, line);
    if (std::ranges::count(setting_table(), entry.name, &SettingInfo::name) == 0) {
      warnings.push_back(
          fmt::format("{}: {} is not a setting; {}", entry.place, entry.name, advice_on_unknown(entry.name)));
      return;
    }
    Settings::read({{entry.name, entry.value}}, warnings);
    if (const auto old = std::ranges::find(defaults, entry.name, &SiteDefault::name); old != defaults.end()) {
      if (old->value != entry.value)
        warnings.push_back(fmt::format("{}: {} is set again, and this value holds", entry.place, entry.name));
      defaults.erase(old);
    }
    if (!entry.value.empty()) defaults.push_back(std::move(entry));
  });
  return defaults;
}

// The list has three lines for each default.
void add_site_defaults(Environment& environment, const SiteDefaults& defaults) {
  std::string list;
  for (const auto& [name, value, place] : defaults) {
    if (environment.emplace(name, value).second) list += fmt::format("{}\n{}\n{}\n", name, value, place);
  }
  environment.erase(std::string(site_defaults_variable));
  if (!list.empty()) environment.emplace(site_defaults_variable, std::move(list));
}

SiteDefaults site_defaults_in(const Environment& environment) {
  SiteDefaults defaults;
  const auto list = environment.find(site_defaults_variable);
  if (list == environment.end()) return defaults;
  const std::vector<std::string> lines = split(list->second, "\n");
  for (std::size_t at = 0; at + 2 < lines.size(); at += 3) {
    const auto variable = environment.find(lines[at]);
    if (variable != environment.end() && variable->second == lines[at + 1])
      defaults.push_back({lines[at], lines[at + 1], lines[at + 2]});
  }
  return defaults;
}

void complete_settings(Environment& environment, std::vector<std::string>& notes) {
  // mpirun's are taken back, so that a foreign variable wins even if a rank's wrapper script has set it.
  SiteDefaults defaults = site_defaults_in(environment);
  for (const SiteDefault& entry : defaults) environment.erase(entry.name);
  if (!environment.contains("PLAIT_JOB_HOST_CPUS"))
    defaults = read_site_defaults(site_defaults_file(), notes);
  map_foreign_settings(environment, notes);
  add_site_defaults(environment, defaults);
}

std::string site_defaults_named_in(std::string_view message, const Environment& environment) {
  std::string lines;
  for (const auto& [name, value, place] : site_defaults_in(environment)) {
    if (message.find(name) != message.npos)
      lines += fmt::format("\n  {}={} comes from {}", name, value, place);
  }
  return lines;
}

// These three decide which messages a collective sends.
std::string digest_of_shared_defaults(const Environment& environment) {
  Environment given;
  for (const SiteDefault& entry : site_defaults_in(environment)) given.emplace(entry.name, entry.value);
  if (given.empty()) return {};
  std::vector<std::string> no_warnings;
  const Settings settings = Settings::read(given, no_warnings);
  if (settings.algorithms.empty() && !settings.check && !settings.reproducible) return {};
  const std::string text =
      fmt::format("{} {} {}", join(settings.algorithms, ","), settings.check, settings.reproducible);
  return fmt::format("{:x}", std::hash<std::string>()(text));
}

}  // namespace plait
