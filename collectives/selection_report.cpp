#include "collectives/selection_report.hpp"

#include "base/error.hpp"
#include "base/text.hpp"
#include "collectives/selection.hpp"

namespace plait::coll {
namespace {

std::string size_in_words(std::size_t bytes) {
  if (bytes % (1 << 20) == 0) return fmt::format("{} MiB", bytes >> 20);
  return bytes % (1 << 10) == 0 ? fmt::format("{} KiB", bytes >> 10) : fmt::format("{} B", bytes);
}

// Such as "knomial up to 4 KiB, then chain".
std::string choices_by_size(const Selector& selector, Collective collective, Criteria criteria) {
  const auto choice_at = [&](std::size_t bytes) {
    criteria.bytes = bytes;
    return selector.choose(collective, criteria);
  };
  std::string text(name_of(choice_at(1)));
  for (std::size_t bytes = 1; bytes < std::size_t{1} << 32;) {
    const Algorithm present = choice_at(bytes);
    std::size_t next = 2 * bytes;
    if (choice_at(next) != present) {
      while (next - bytes > 1) {
        const std::size_t middle = (bytes + next) / 2;
        (choice_at(middle) == present ? bytes : next) = middle;
      }
      text += next % 1024 == 0 ? " below " + size_in_words(next) : " up to " + size_in_words(bytes);
      text += fmt::format(", then {}", name_of(choice_at(next)));
    }
    bytes = next;
  }
  return text;
}

template <class Describe>
std::string line_for_each_collective(std::string_view title, const Describe& describe) {
  std::string text = fmt::format("{}:\n", title);
  for (const Collective collective : all_collectives()) {
    text += fmt::format("  {:16}{}\n", name_of(collective), describe(collective));
  }
  return text;
}

}  // namespace

std::string describe_choices(const Settings& settings, int ranks, int hosts) {
  if (hosts < 1 || hosts > ranks)
    fail(ErrorClass::arg, "{} ranks cannot be spread over {} hosts", ranks, hosts);
  const Selector selector(settings);
  const auto table = [&selector](std::string_view title, const Criteria& criteria) {
    return line_for_each_collective(
               title, [&](Collective each) { return choices_by_size(selector, each, criteria); }) +
           "\n";
  };
  std::string text = table(fmt::format("Algorithms for {} rank{} on {} host{}", ranks, ranks == 1 ? "" : "s",
                                       hosts, hosts == 1 ? "" : "s"),
                           {.ranks = ranks, .hosts = hosts});
  if (hosts > 1 && hosts < ranks) {
    text += table("Where that is hierarchical, between hosts", {.ranks = hosts, .hosts = hosts});
    text += table("And inside a host", {.ranks = (ranks - 1) / hosts + 1});
  }
  return text + line_for_each_collective("Names for PLAIT_ALGORITHMS", [](Collective each) {
           std::vector<std::string> names;
           for (const Algorithm algorithm : algorithms_of(each)) names.emplace_back(name_of(algorithm));
           return join(names, ", ");
         });
}

}  // namespace plait::coll
