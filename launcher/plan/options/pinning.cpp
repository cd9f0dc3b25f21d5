#include "launcher/plan/options/pinning.hpp"

#include <map>

#include "base/text.hpp"
#include "launcher/plan/cores/cpu_list.hpp"
#include "launcher/plan/options/choices.hpp"
#include "launcher/plan/options/policies.hpp"
#include "launcher/plan/wording.hpp"

namespace plait {
namespace {

constexpr auto kernel_numbering = CpuRange::Numbering::kernel;

constexpr Choice<Level> domain_shapes[] = {{"cell", Level::core},      {"core", Level::core},
                                           {"cache1", Level::core},    {"cache2", Level::l2cache},
                                           {"cache3", Level::l3cache}, {"cache", Level::l3cache},
                                           {"numa", Level::numa},      {"socket", Level::socket},
                                           {"sock", Level::socket},    {"node", Level::none}};

constexpr Choice<Level> processor_sets[] = {{"all", Level::hwthread},
                                            {"allcores", Level::core},
                                            {"allsocks", Level::socket},
                                            {"allsockets", Level::socket}};

constexpr Choice<Level> cpu_bind_levels[] = {{"none", Level::none},       {"numa", Level::numa},
                                             {"socket", Level::socket},   {"core", Level::core},
                                             {"thread", Level::hwthread}, {"depth", Level::hwthread}};

// The text before the first `mark`, and the text after it.
std::pair<std::string, std::string> cut_at(const std::string& text, char mark) {
  const std::size_t at = text.find(mark);
  return {std::string(trim(text.substr(0, at))),
          at == text.npos ? "" : std::string(trim(text.substr(at + 1)))};
}

void pin_to_masks(BindingRequest& binding, std::string_view masks) {
  for (const std::string& mask : split(masks, "[],:")) binding.pinned.push_back(parse_cpu_mask(mask));
}

void pin_in_order(BindingRequest& binding, std::string_view order) {
  binding.in_kernel_order = order == "range" || order == "platform";
  const bool is_compact = binding.in_kernel_order || order == "compact";
  if (!is_compact && order != "scatter" && order != "bunch" && order != "spread" && !order.empty()) {
    fail("the order {} is not range, compact, scatter, spread or bunch", in_quotes(order));
  }
  if (is_domain(binding.bind_to)) {  // ranks are spread over those in blocks
    if (order == "scatter") binding.rank_by = Level::socket;
    return;
  }
  binding.map_by = is_compact ? Level::none : Level::socket;
  if (!is_compact && order != "scatter") binding.rank_by = Level::core;
}

void pin_to_domains(Line line, const std::string& domain, const std::string& order, const std::string& cell) {
  BindingRequest& binding = line.job.binding;
  if (domain.starts_with('[')) return pin_to_masks(binding, domain);
  const auto [size, layout] = cut_at(domain, ':');
  const bool has_threads = !value_of(line.job.environment, "OMP_NUM_THREADS").empty();
  if (domain == "omp" && has_threads && order.empty() && cell.empty()) {
    binding.spreads_pairs = true;  // all else is the default
    return;
  }
  if (parse_number<int>(size)) {
    binding.bind_to = cell == "core" ? Level::core : Level::hwthread;
    binding.cores_per_rank = parse_count(size, "the domain's size");
  } else if (size == "omp" || size == "auto" || size.empty()) {
    binding.bind_to = cell == "unit" ? Level::hwthread : Level::core;
    binding.shares_equally = size != "omp" || !has_threads;
  } else {
    binding.bind_to = choose(domain_shapes, size, "the domain",
                             "core, cache, numa, socket, node, omp, auto, a size or masks");
  }
  if (layout == "scatter") fail("a domain's CPUs cannot be scattered; list them with masks, as in [55,aa]");
  if (binding.bind_to != Level::none) pin_in_order(binding, layout == "platform" ? layout : order);
}

// `4,6`, or `allcores:map=scatter`.
void pin_to_processors(BindingRequest& binding, const std::string& text) {
  auto [set, arrangement] = text.starts_with("map=") ? std::pair(std::string(), text) : cut_at(text, ':');
  if (!set.empty() && !set.starts_with("all") && set.find('=') == set.npos) {
    binding.allowed = parse_cpu_list(text, kernel_numbering);
    binding.takes_allowed_in_order = true;
    return;
  }
  if (text.find('=') != text.npos && !arrangement.starts_with("map=")) {
    fail("grain, shift and offset are not supported; list the CPUs, as in 0,2,4");
  }
  binding.bind_to =
      choose(processor_sets, set.empty() ? "allcores" : set, "the set", "all, allcores or allsocks");
  pin_in_order(binding, arrangement.empty() ? "compact" : cut_at(arrangement, '=').second);
}

}  // namespace

void set_pin_domain(Line line, Use) {
  const auto variable = [&](const char* name) {
    return lower_case(trim(value_of(line.job.environment, name)));
  };
  pin_to_domains(line, variable("I_MPI_PIN_DOMAIN"), variable("I_MPI_PIN_ORDER"), variable("I_MPI_PIN_CELL"));
}

void set_pin_list(Line line, Use use) { pin_to_processors(line.job.binding, lower_case(use.values[0])); }

void set_intel_binding(Line line, Use use) {
  if (use.values[0].find('=') == std::string::npos) return set_bind_to(line, use);  // an older Hydra's
  std::map<std::string, std::string> parts;
  for (const std::string& part : split(lower_case(use.values[0]), ";")) {
    const auto& [name, value] = *parts.insert(cut_at(part, '=')).first;
    if (name != "pin" && name != "cell" && name != "map" && name != "domain" && name != "order") {
      fail("{} is not pin, cell, map, domain or order", in_quotes(name));
    }
  }
  const std::string& map = parts["map"];
  if (parts.contains("pin") && !is_on({"pin", {parts["pin"]}})) {
    line.job.binding.bind_to = Level::none;
  } else if (map.empty() || parts.contains("domain")) {
    pin_to_domains(line, parts["domain"], parts["order"], parts["cell"]);
  } else if (map.starts_with('[')) {
    pin_to_masks(line.job.binding, map);
  } else {
    pin_to_processors(line.job.binding, map.find_first_of("0123456789") == 0 ? map : "map=" + map);
  }
}

void set_cpu_bind(Line line, Use use) {
  BindingRequest& binding = line.job.binding;
  std::string text = lower_case(use.values[0]);
  if (const auto [first, rest] = cut_at(text, ','); first == "verbose") {
    binding.report = true;
    text = rest;
  }
  const auto [kind, lists] = cut_at(text, ':');
  binding.pinned.clear();
  if (kind == "list") {
    for (const std::string& list : split(lists, ":"))
      binding.pinned.push_back(parse_cpu_list(list, kernel_numbering));
  } else if (kind == "mask") {
    pin_to_masks(binding, lists);
  } else if (parse_number<int>(text)) {  // Intel's depth
    binding.cores_per_rank = parse_count(text, use.spelling);
  } else if (!text.empty()) {
    binding.bind_to = choose(cpu_bind_levels, text, use.spelling,
                             "none, numa, socket, core, thread, depth, list:CPUS:... or mask:MASK:...");
    binding.in_kernel_order = text == "depth";
    if (binding.in_kernel_order) binding.map_by = Level::hwthread;
  }
  if ((kind == "list" || kind == "mask") && binding.pinned.empty())
    fail("{} {} names no CPU", use.spelling, kind);
}

}  // namespace plait
