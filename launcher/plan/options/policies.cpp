#include "launcher/plan/options/policies.hpp"

#include "launcher/plan/option_values.hpp"
#include "launcher/plan/options/choices.hpp"

namespace plait {
namespace {

// Caches have no level of their own: a NUMA domain is the nearest thing.
constexpr Choice<Level> level_choices[] = {
    {"hwthread", Level::hwthread}, {"core", Level::core},      {"numa", Level::numa},
    {"socket", Level::socket},     {"package", Level::socket}, {"l1cache", Level::core},
    {"l2cache", Level::core},      {"l3cache", Level::numa},   {"none", Level::none}};

// `ppr:2:socket:PE=4` as its words in lower case. There is always a first one.
std::vector<std::string> policy_words(const OptionUse& use) {
  std::vector<std::string> words = split(lower_case(use.values[0]), ":,");
  if (words.empty()) words.emplace_back();
  return words;
}

void apply_map_modifier(CommandLine& line, const OptionUse& use, std::string_view word) {
  if (word.starts_with("pe=")) {
    line.job.binding.cores_per_rank = parse_count(word.substr(3), "PE");
  } else if (word == "oversubscribe" || word == "nooversubscribe") {
    line.mapping.may_oversubscribe = word == "oversubscribe";
  } else if (word == "hwtcpus" || word == "corecpus") {
    line.job.binding.threads_are_cores = word == "hwtcpus";
  } else if (word == "span") {
    note_ignored(line, fmt::format("SPAN in {}", use.spelling));
  } else {
    fail("{} has the unknown modifier '{}'; did you mean PE=n?", use.spelling, word);
  }
}

}  // namespace

void set_map_by(CommandLine& line, const OptionUse& use) {
  const std::vector<std::string> words = policy_words(use);
  const bool is_per_object = words[0] == "ppr";
  if (is_per_object && words.size() < 3)
    fail("{} needs the form ppr:N:OBJECT, as in ppr:2:node", use.spelling);
  // `--map-by :OVERSUBSCRIBE` has modifiers only.
  const std::size_t first_modifier = is_per_object ? 3 : use.values[0].starts_with(':') ? 0 : 1;
  for (std::size_t i = first_modifier; i < words.size(); ++i) apply_map_modifier(line, use, words[i]);
  if (first_modifier == 0) return;

  const std::string& object = words[first_modifier - 1];
  Level level = Level::none;
  if (object != "node" && object != "slot") {
    level = choose(level_choices, object, use.spelling,
                   "slot, node, hwthread, core, numa, socket or ppr:N:OBJECT");
  }
  if (level != Level::none) line.job.binding.map_by = level;
  if (object == "slot") line.job.binding.map_by = Level::core;
  line.mapping.by_node = object == "node" && !is_per_object;
  if (is_per_object) {
    line.mapping.ranks_per_object = parse_count(words[1], "N in ppr:N:OBJECT");
    line.mapping.object = level;
  }
}

void set_bind_to(CommandLine& line, const OptionUse& use) {
  const std::vector<std::string> words = policy_words(use);
  line.job.binding.bind_to =
      choose(level_choices, words[0], use.spelling, "none, hwthread, core, numa or socket");
  for (const std::string& word : std::span(words).subspan(1)) {
    if (word == "overload-allowed" || word == "if-supported") continue;
    // Hydra's `core:4`.
    line.job.binding.cores_per_rank = parse_count(word, fmt::format("the count in {}", use.spelling));
  }
}

void set_per_host(CommandLine& line, const OptionUse& use) {
  const std::string word = lower_case(use.values[0]);
  const bool is_all = word == "all" || word == "allcores";
  line.mapping.wraps = true;
  line.mapping.ranks_per_object = is_all ? 1 : parse_count(word, use.spelling);
  line.mapping.object = !is_all ? Level::none : word == "all" ? Level::hwthread : Level::core;
}

}  // namespace plait
