#include "launcher/plan/options/policies.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "launcher/plan/cores/cpu_list.hpp"
#include "launcher/plan/cores/topology.hpp"
#include "launcher/plan/hosts/rank_file.hpp"
#include "launcher/plan/wording.hpp"

namespace plait {
namespace {

using Words = std::span<const std::string>;

struct LevelName {
  std::string_view names;
  Level level;
};

// A first-level cache belongs to one core.
constexpr LevelName level_names[] = {{"hwthread", Level::hwthread},
                                     {"core slot l1cache l1dcache l1icache l1ucache", Level::core},
                                     {"l2cache l2dcache l2icache l2ucache", Level::l2cache},
                                     {"l3cache l3dcache l3icache l3ucache", Level::l3cache},
                                     {"numa", Level::numa},
                                     {"socket package", Level::socket},
                                     {"none node board machine", Level::none}};

// Open MPI takes the beginning of a word for the word.
bool stands_for(std::string_view word, std::string_view names) {
  return word.size() > 1 &&
         std::ranges::any_of(split(names, " "), [&](auto& name) { return name.starts_with(word); });
}

Level parse_level(std::string_view word, Use use, std::string_view others) {
  for (const LevelName& name : level_names) {
    if (stands_for(word, name.names)) return name.level;
  }
  for (const char* device : {"gpu", "ib", "en", "eth", "hfi", "pci"}) {
    if (word.starts_with(device)) {
      fail("{} cannot choose cores by a device; write numa, or list the CPUs with --bind-to user:LIST",
           use.spelling);
    }
  }
  fail("{} is '{}', but must be hwthread, core, l2cache, l3cache, numa, socket, {}", use.spelling, word,
       others);
}

// `ppr:2:socket:PE=4` as its words, of which there is always one. All is in lower case but a file's name.
std::vector<std::string> policy_words(Use use) {
  std::vector<std::string> words;
  if (use.values[0].starts_with(':')) words.emplace_back();
  for (const std::string& part : split(use.values[0], ":")) {
    const std::string lower = lower_case(part);
    if (lower.starts_with("file=")) {
      words.push_back("file=" + part.substr(5));
    } else if (lower.starts_with("pe-list=")) {
      words.push_back(lower);
    } else {
      std::ranges::copy(split(lower, ","), std::back_inserter(words));
    }
  }
  if (words.empty()) fail("{} has an empty value; is its variable set?", use.spelling);
  return words;
}

void apply_map_modifier(Line line, Use use, std::string_view word) {
  BindingRequest& binding = line.job.binding;
  const std::string value(word.substr(word.find('=') + 1));
  if (word.starts_with("pe=")) {
    binding.cores_per_rank = parse_count(value, "PE");
  } else if (word.starts_with("pe-list=")) {
    set_cpu_set(line, {use.spelling, {value}});
  } else if (word.starts_with("file=")) {
    line.programs.back().host_file = value;
  } else if (parse_number<int>(word)) {
    binding.parts_per_turn = parse_count(word, fmt::format("the count in {}", use.spelling));
  } else if (stands_for(word, "oversubscribe nooversubscribe")) {
    line.mapping.oversubscribes = word.starts_with('o');
  } else if (stands_for(word, "hwtcpus corecpus")) {
    binding.threads_are_cores = word.starts_with('h');
    line.has_chosen_cpu_kind = true;
  } else if (stands_for(word, "span")) {
    line.mapping.spans = true;
  } else if (stands_for(word, "nolocal")) {
    line.mapping.avoids_local_host = true;
  } else if (stands_for(word, "ordered")) {
    binding.takes_allowed_in_order = true;
  } else if (stands_for(word, "displaydevel")) {
    binding.report = true;
  } else if (!stands_for(word, "inherit noinherit") && !word.starts_with("device=")) {
    fail("{} has the unknown modifier '{}'; it takes PE=n, SPAN, NOLOCAL, ORDERED, HWTCPUS and OVERSUBSCRIBE",
         use.spelling, word);
  }
}

void map_by_rank_file(Line line, Use use, Words modifiers) {
  for (const std::string& word : modifiers) {
    if (word.starts_with("file=")) {
      set_rank_file(line, {use.spelling, {word.substr(5)}});
    } else {
      apply_map_modifier(line, use, word);
    }
  }
  if (line.mapping.rank_file.empty()) fail("{} needs the form rankfile:file=FILE", use.spelling);
}

void map_by_object(Line line, Use use, std::string_view word) {
  const bool is_distance = stands_for(word, "distance");
  if (is_distance) {
    line.warnings.push_back(
        fmt::format("{} {} maps by NUMA domain, since ranks use every network device", use.spelling, word));
  }
  const Level level = is_distance ? Level::numa : parse_level(word, use, "slot, node, seq or ppr:N:OBJECT");
  if (level != Level::none) line.job.binding.map_by = word == "slot" ? Level::none : level;
  line.mapping.by_node = word != "no" && stands_for(word, "node");
  if (!line.mapping.ranks_per_object) line.mapping.object = word == "slot" ? Level::none : level;
}

// Hydra's `user:0+2,1+3`.
void bind_to_listed_cpus(Line line, Use use) {
  const std::string& text = use.values[0];
  line.job.binding.pinned.clear();
  for (const std::string& cpus : split(text.substr(std::min(text.size(), text.find(':') + 1)), ",")) {
    line.job.binding.pinned.push_back(parse_cpu_list(cpus, CpuRange::Numbering::kernel));
  }
  if (line.job.binding.pinned.empty()) fail("{} needs the form user:0+2,1+3", use.spelling);
}

void apply_bind_modifier(Line line, Use use, std::string_view word) {
  BindingRequest& binding = line.job.binding;
  if (stands_for(word, "ordered")) {
    binding.takes_allowed_in_order = true;
  } else if (stands_for(word, "report")) {
    binding.report = true;
  } else if (!stands_for(word, "overload-allowed no-overload if-supported oversubscribe")) {
    // Hydra's `core:4`.
    (is_domain(binding.bind_to) ? binding.parts_per_rank : binding.cores_per_rank) =
        parse_count(word, fmt::format("the count in {}", use.spelling));
  }
}

}  // namespace

void set_map_by(Line line, Use use) {
  const std::vector<std::string> words = policy_words(use);
  const std::string& policy = words[0];
  Words modifiers = Words(words).subspan(1);
  if (stands_for(policy, "rankfile")) return map_by_rank_file(line, use, modifiers);

  if (policy == "ppr") {
    if (words.size() < 3) fail("{} needs the form ppr:N:OBJECT, as in ppr:2:node", use.spelling);
    const Level object = words[2] == "slot" ? Level::none : parse_level(words[2], use, "or node");
    set_ranks_per_object(line, parse_count(words[1], "N in ppr:N:OBJECT"), object);
    line.mapping.by_node = false;
    modifiers = modifiers.subspan(2);
  } else if (stands_for(policy, "sequential")) {
    line.mapping.is_sequential = true;
  } else if (policy.find('=') != policy.npos) {
    modifiers = words;
  } else if (!policy.empty()) {
    map_by_object(line, use, policy);
  }
  for (const std::string& word : modifiers) apply_map_modifier(line, use, word);
  const bool has_count = std::ranges::any_of(
      modifiers, [](const std::string& word) { return parse_number<int>(word).has_value(); });
  if (has_count && (policy == "ppr" || modifiers.size() > 1 || line.job.binding.map_by <= Level::none)) {
    fail("{} takes a bare count only in Hydra's form, as in core:2; for cores per rank, write PE=n",
         use.spelling);
  }
}

void set_rank_by(Line line, Use use) {
  using enum Mapping::Ranking;
  const std::vector<std::string> words = policy_words(use);
  Level& level = line.job.binding.rank_by;
  line.mapping.ranking = words[0] == "node" ? by_node : by_slot;
  if (words[0] == "span") {
    level = Level::none;
  } else if (words[0] != "node" && words[0] != "slot" && words[0] != "fill") {
    level = parse_level(words[0], use, "slot, node, fill or span");
  }
  for (const std::string& word : words) {
    if (word == "span") {
      line.mapping.ranking = spanning;
    } else if (word == "fill") {
      level = Level::core;
    } else if (word != words[0]) {
      fail("{} has the unknown modifier '{}'; it takes SPAN and FILL", use.spelling, word);
    }
  }
}

void set_bind_to(Line line, Use use) {
  BindingRequest& binding = line.job.binding;
  const std::vector<std::string> words = policy_words(use);
  if (words[0] == "user") return bind_to_listed_cpus(line, use);
  binding.pinned.clear();
  binding.in_kernel_order = words[0] == "rr";
  if (binding.in_kernel_order) {
    binding.bind_to = binding.map_by = Level::hwthread;
  } else if (words[0] == "cpu-list" || words[0] == "cpulist") {
    binding.bind_to = Level::core;
  } else if (!words[0].empty()) {
    binding.bind_to = parse_level(words[0], use, "none, rr, user:LIST or cpu-list:ordered");
  }
  for (const std::string& word : Words(words).subspan(1)) apply_bind_modifier(line, use, word);
}

void set_per_host(Line line, Use use) {
  const std::string word = lower_case(use.values[0]);
  const bool is_all = word == "all" || word == "allcores";
  line.mapping.wraps = true;
  line.mapping.ranks_per_object = is_all ? 1 : parse_count(word, use.spelling);
  line.mapping.object = !is_all ? Level::none : word == "all" ? Level::hwthread : Level::core;
}

void set_ranks_per_object(Line line, int ranks, Level object) {
  line.mapping.ranks_per_object = ranks;
  line.mapping.object = object;
  if (object == Level::none) return;
  line.job.binding.map_by = object;
  line.job.binding.ranks_per_part = ranks;
}

void set_rank_file(Line line, Use use) { line.mapping.rank_file = read_rank_file(use.values[0]); }

void set_cpu_set(Line line, Use use) {
  try {
    line.job.binding.allowed = parse_cpu_list(use.values[0], CpuRange::Numbering::logical);
  } catch (const Error& error) {
    fail("{} is no list of cores: {}", use.spelling, error.what());
  }
}

void set_display(Line line, Use use) {
  for (const std::string& item : split(lower_case(use.values[0]), ",")) {
    const std::string_view word = std::string_view(item).substr(0, item.find_first_of(":="));
    if (stands_for(word, "bindings map-devel")) {
      line.job.binding.report = true;
    } else if (stands_for(word, "allocation")) {
      line.mapping.shows_allocation = true;
    } else {
      line.warnings.push_back(fmt::format("{} in {} is ignored; plait-info --topology shows a host's cores",
                                          in_quotes(item), use.spelling));
    }
  }
}

void note_if_meant_for_one_program(Line line, Use use) {
  const std::string text = std::string(trim(fmt::format("{} {}", use.spelling, join(use.values, " "))));
  if (line.job_wide_options.insert(text).second && line.programs.size() > 1) {
    line.warnings.push_back(text + " holds for the earlier programs too; --rankfile can place each rank");
  }
}

void note_bad_value(Line line, Use use, std::string_view cause) {
  const bool repeats_name = cause.starts_with(use.spelling);
  if (repeats_name) cause.remove_prefix(use.spelling.size());
  line.warnings.push_back(fmt::format("{} is ignored: {}{}", use.spelling, repeats_name ? "it" : "", cause));
}

void apply_beneath_options(Line line, Use use, void (*apply)(Line, Use)) {
  BindingRequest& binding = line.job.binding;
  const BindingRequest chosen = binding;
  const std::optional<bool> oversubscribes = line.mapping.oversubscribes;
  const bool has_cpu_kind = line.has_chosen_cpu_kind;
  apply(line, use);
  if (oversubscribes) line.mapping.oversubscribes = oversubscribes;
  if (has_cpu_kind) binding.threads_are_cores = chosen.threads_are_cores;
  if (!chosen.allowed.empty()) binding.allowed = chosen.allowed;
  const bool names_cpus =
      binding.pinned != chosen.pinned || binding.in_kernel_order != chosen.in_kernel_order;
  const bool is_overruled = chosen.map_by != Level::automatic || !chosen.allowed.empty();
  if (names_cpus && (is_overruled || (chosen.cores_per_rank > 0 && !binding.pinned.empty())))
    binding = chosen;
  if (chosen.cores_per_rank == 0) return;
  binding.cores_per_rank = chosen.cores_per_rank;
  if (is_domain(binding.bind_to)) binding.bind_to = chosen.bind_to;
}

bool has_mapping(const CommandLine& line) {
  const Mapping& mapping = line.mapping;
  return mapping.by_node || mapping.ranks_per_object || mapping.is_sequential || !mapping.rank_file.empty() ||
         line.job.binding.map_by != Level::automatic;
}

bool has_binding(const CommandLine& line) {
  const BindingRequest& binding = line.job.binding;
  return binding.bind_to != Level::automatic || !binding.pinned.empty() || binding.takes_allowed_in_order ||
         !line.mapping.rank_file.empty();
}

}  // namespace plait
