#include "launcher/plan/hosts/node_list.hpp"

#include <cstdint>

#include "base/error.hpp"
#include "base/text.hpp"
#include "launcher/plan/limits.hpp"
#include "launcher/plan/wording.hpp"

namespace plait {
namespace {

void check_host_count(std::uint64_t count) {
  if (count > max_hosts) fail("the list names more than the limit of {} hosts", max_hosts);
}

// The numbers of `008-010,012`, each as wide as the start of its range.
std::vector<std::string> expand_ranges(std::string_view ranges) {
  constexpr std::size_t most_digits = 18;
  std::vector<std::string> numbers;
  for (const std::string_view range : split_outside_brackets(ranges)) {
    const std::string_view start = range.substr(0, range.find('-'));
    const std::string_view end = start == range ? start : range.substr(start.size() + 1);
    const auto first = parse_number<std::uint64_t>(start);
    const auto last = parse_number<std::uint64_t>(end);
    if (!first || !last || *last < *first || start.size() > most_digits || end.size() > most_digits) {
      fail("{} is not a number or a rising range such as 01-16", in_quotes(range));
    }
    check_host_count(numbers.size() + (*last - *first) + 1);
    for (std::uint64_t number = *first; number <= *last; ++number) {
      numbers.push_back(fmt::format("{:0{}}", number, start.size()));
    }
  }
  if (numbers.empty()) fail("there is no number between [ and ]");
  return numbers;
}

std::vector<std::string> combine(const std::vector<std::string>& heads,
                                 const std::vector<std::string>& tails) {
  check_host_count(heads.size() * tails.size());
  std::vector<std::string> names;
  for (const std::string& head : heads) {
    for (const std::string& tail : tails) {
      if (head.size() + tail.size() > max_host_name_length) {
        fail("{} is longer than a host name can be", in_quotes(head + tail));
      }
      names.push_back(head + tail);
    }
  }
  return names;
}

std::vector<std::string> expand_pattern(std::string_view pattern) {
  std::vector<std::string> names{""};
  for (std::string_view rest = pattern; !rest.empty();) {
    if (const std::string_view plain = rest.substr(0, rest.find_first_of("[]")); !plain.empty()) {
      names = combine(names, {std::string(plain)});
      rest.remove_prefix(plain.size());
      continue;
    }
    const std::size_t close = rest.find(']');
    if (close == 0 || close == rest.npos) fail("the brackets in {} do not pair up", in_quotes(pattern));
    names = combine(names, expand_ranges(rest.substr(1, close - 1)));
    rest.remove_prefix(close + 1);
  }
  return names;
}

}  // namespace

std::vector<std::string_view> split_outside_brackets(std::string_view list) {
  std::vector<std::string_view> parts;
  bool in_brackets = false;
  std::size_t start = 0;
  for (std::size_t i = 0; i <= list.size(); ++i) {
    if (i == list.size() || (list[i] == ',' && !in_brackets)) {
      if (const auto part = trim(list.substr(start, i - start)); !part.empty()) parts.push_back(part);
      start = i + 1;
    } else if (list[i] == '[' || list[i] == ']') {
      in_brackets = list[i] == '[';
    }
  }
  return parts;
}

std::vector<std::string> expand_node_list(std::string_view list) {
  std::vector<std::string> names;
  for (const std::string_view pattern : split_outside_brackets(list)) {
    const std::vector<std::string> more = expand_pattern(pattern);
    check_host_count(names.size() + more.size());
    names.insert(names.end(), more.begin(), more.end());
  }
  return names;
}

std::vector<int> expand_task_counts(std::string_view list) {
  std::vector<int> counts;
  for (const std::string_view part : split_outside_brackets(list)) {
    const std::size_t mark = part.ends_with(')') ? part.find("(x") : part.npos;
    const int repeats =
        mark == part.npos ? 1 : parse_count(part.substr(mark + 2, part.size() - mark - 3), "a repeat count");
    check_host_count(counts.size() + repeats);
    counts.insert(counts.end(), repeats, parse_count(part.substr(0, mark), "a task count", 0));
  }
  return counts;
}

}  // namespace plait
