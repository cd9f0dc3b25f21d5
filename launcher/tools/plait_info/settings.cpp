#include "base/error.hpp"
#include "base/foreign_settings.hpp"
#include "base/site_defaults.hpp"
#include "base/text.hpp"
#include "launcher/plan/command_line.hpp"
#include "launcher/plan/wording.hpp"
#include "launcher/tools/plait_info/parts.hpp"

namespace plait {
namespace {

// The variables of other MPI libraries that each would set it by itself.
std::vector<std::string> foreign_sources_of(std::string_view setting, const Environment& given) {
  std::vector<std::string> names;
  for (const auto& variable : given) {
    if (variable.first.starts_with("PLAIT_")) continue;
    Environment alone = {variable};
    std::vector<std::string> notes;
    try {
      map_foreign_settings(alone, notes);
    } catch (const Error&) {
      continue;  // its bad value has given way to another's
    }
    if (alone.contains(setting)) names.push_back(variable.first);
  }
  return names;
}

std::string origin_of(std::string_view setting, const Environment& environment, const Environment& given) {
  if (trim(value_of(environment, setting)).empty()) return "the default";
  for (const SiteDefault& entry : site_defaults_in(environment)) {
    if (entry.name == setting) return "from " + entry.place;
  }
  if (value_of(given, setting) == value_of(environment, setting)) return "set here";
  const std::vector<std::string> names = foreign_sources_of(setting, given);
  return "set here by " + (names.empty() ? "another MPI's variables" : join(names, ", "));
}

}  // namespace

std::string describe_settings(const Environment& environment, const Environment& given) {
  std::string text = "Settings\n";
  for (const SettingInfo& setting : setting_table()) {
    const std::string_view value = trim(value_of(environment, setting.name));
    text += fmt::format("  {}={} ({}; {})\n", setting.name, value.empty() ? setting.default_value : value,
                        setting.unit, origin_of(setting.name, environment, given));
    text += wrapped_lines(setting.help, 6);
  }
  return text + fmt::format("  The file for the site's defaults is {}\n", site_defaults_file());
}

std::string settings_as_markdown() {
  std::string text = "| Setting | Takes | Default | Meaning |\n|---|---|---|---|\n";
  for (const SettingInfo& setting : setting_table()) {
    const std::string preset =
        setting.default_value.empty() ? "" : fmt::format("`{}`", setting.default_value);
    text += fmt::format("| `{}` | {} | {} | {} |\n", setting.name, setting.unit, preset, setting.help);
  }
  return text;
}

}  // namespace plait
