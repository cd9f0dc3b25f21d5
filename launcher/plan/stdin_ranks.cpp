#include "launcher/plan/stdin_ranks.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/text.hpp"
#include "launcher/plan/limits.hpp"
#include "launcher/plan/wording.hpp"

namespace plait {

StdinRanks::StdinRanks(std::string_view list, std::string_view what) {
  const auto reject = [&] {
    fail("{} is {}, but must be a rank, a list such as 0,2-4, all or none", what, in_quotes(list));
  };
  if (lower_case(list) == "none") return;
  if (lower_case(list) == "all") {
    ranges_.push_back({0, max_slots});
    highest_named_ = 0;
    return;
  }
  for (const std::string& item : split(list, ",")) {
    const std::size_t dash = item.find('-');
    const int first = parse_number<int>(item.substr(0, dash)).value_or(-1);
    const int last = dash == item.npos ? first : parse_number<int>(item.substr(dash + 1)).value_or(-1);
    if (first < 0 || last < first) reject();
    ranges_.push_back({first, last});
    highest_named_ = std::max(highest_named_, last);
  }
  if (ranges_.empty()) reject();
}

StdinRanks StdinRanks::of_job(int stdin_rank, const Environment& environment) {
  if (const auto list = environment.find(variable); list != environment.end())
    return {list->second, variable};
  return {stdin_rank < 0 ? "none" : std::to_string(stdin_rank), "--stdin"};
}

bool StdinRanks::contains(int rank) const {
  return std::ranges::any_of(ranges_, [&](Range range) { return range.first <= rank && rank <= range.last; });
}

bool StdinRanks::are_several() const {
  return std::ranges::any_of(
      ranges_, [&](Range range) { return range.first != range.last || range.last != highest_named_; });
}

}  // namespace plait
