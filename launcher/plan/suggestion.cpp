#include "launcher/plan/suggestion.hpp"

#include <algorithm>
#include <map>

#include "base/text.hpp"
#include "launcher/plan/option_table.hpp"

namespace plait {
namespace {

// Shorter names differ from other options by as little: -n and -N, -path and -gpath.
constexpr std::size_t shortest_in_any_case = 3;
constexpr std::size_t shortest_with_a_slip = 7;

std::string letters_of(std::string_view spelling) { return join(split(lower_case(spelling), "-_"), ""); }

// A letter is missing, added, replaced or swapped with the next.
bool is_one_slip(std::string_view given, std::string_view name) {
  const auto same = std::ranges::mismatch(given, name).in1 - given.begin();
  given.remove_prefix(same);
  name.remove_prefix(same);
  if (given.empty() || name.empty()) return given.size() + name.size() == 1;
  if (given.substr(1) == name || given == name.substr(1) || given.substr(1) == name.substr(1)) return true;
  return given.size() > 1 && name.size() > 1 && given[0] == name[1] && given[1] == name[0] &&
         given.substr(2) == name.substr(2);
}

}  // namespace

std::optional<std::string> mistyped_option(std::string_view given) {
  const std::string letters = letters_of(given);
  if (letters.size() < shortest_in_any_case) return std::nullopt;
  std::map<const Option*, std::optional<std::string>> candidates;
  for (const OptionGroup& group : option_groups()) {
    for (const Option& option : group.options) {
      for (const std::string& spelling : split(option.spellings, " ")) {
        const std::string name = letters_of(spelling);
        const auto advice = group.fate == Fate::refused ? std::nullopt : std::optional(spelling);
        if (name == letters) return advice;
        if (!is_one_slip(letters, name)) continue;
        // The first letter tells -genvall from -envall, and --npernode from --pernode.
        const bool is_plain = name.size() >= shortest_with_a_slip && name.front() == letters.front();
        candidates.try_emplace(&option, is_plain ? advice : std::nullopt);
      }
    }
  }
  return candidates.size() == 1 ? candidates.begin()->second : std::nullopt;
}

}  // namespace plait
