#pragma once

#include <algorithm>
#include <optional>
#include <set>
#include <span>

#include "base/error.hpp"
#include "base/foreign_settings.hpp"
#include "base/settings.hpp"
#include "base/text.hpp"

namespace plait {

struct Synonym {
  std::string_view foreign;
  std::string_view ours;
};

inline std::optional<std::string> translate(std::span<const Synonym> synonyms, std::string_view word) {
  const auto found = std::ranges::find(synonyms, lower_case(word), &Synonym::foreign);
  if (found == synonyms.end()) return std::nullopt;
  return std::string(found->ours);
}

struct Foreign {
  std::string name;
  std::string value;
};

// Takes other libraries' variables from an environment, and puts Plait's settings into it.
class ForeignReader {
 public:
  ForeignReader(Environment& environment, std::vector<std::string>& notes)
      : environment_(environment), notes_(notes) {}

  std::optional<bool> switch_value(std::string_view name) {
    const auto foreign = take(name);
    if (!foreign) return std::nullopt;
    const auto on = parse_switch(foreign->value);
    if (!on) fail(ErrorClass::arg, "{} is '{}', but must be 0 or 1", name, foreign->value);
    return on;
  }

  std::optional<Foreign> take(std::string_view name) {
    const auto found = environment_.find(name);
    if (found == environment_.end()) return std::nullopt;
    taken_.insert(found->first);
    if (trim(found->second).empty()) return std::nullopt;
    return Foreign{found->first, std::string(trim(found->second))};
  }

  void put(const Foreign& foreign, std::string_view setting, const std::string& value) {
    std::string& current = environment_[std::string(setting)];
    if (trim(current).empty()) {
      check(foreign, setting, value);
      current = value;
    } else if (current != value) {
      notes_.push_back(
          fmt::format("{} is ignored, since {} is already '{}'", foreign.name, setting, current));
    }
  }

  void check(const Foreign& foreign, std::string_view setting, const std::string& value) {
    try {
      Settings::read({{std::string(setting), value}}, notes_);
    } catch (const Error& error) {
      fail(ErrorClass::arg, "{} (set by {})", error.what(), foreign.name);
    }
  }

  void note_ignored(const Foreign& foreign, std::string_view word) {
    notes_.push_back(fmt::format("'{}' in {} has no meaning in Plait and is ignored", word, foreign.name));
  }

  static void add_once(std::vector<std::string>& names, const std::string& name) {
    if (std::ranges::count(names, name) == 0) names.push_back(name);
  }

  const Environment& environment() const { return environment_; }
  bool was_taken(const std::string& name) const { return taken_.contains(name); }
  void note(std::string text) { notes_.push_back(std::move(text)); }

 private:
  Environment& environment_;
  std::vector<std::string>& notes_;
  std::set<std::string> taken_;
};

}  // namespace plait
