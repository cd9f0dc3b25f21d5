#include "launcher/plan/cores/cpu_list.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "base/error.hpp"
#include "base/text.hpp"
#include "launcher/plan/wording.hpp"

namespace plait {
namespace {

using Numbering = CpuRange::Numbering;

constexpr int largest_cpu_number = 65'535;

CpuRange parse_cpu_range(std::string_view text, Numbering numbering) {
  if (text == "*") return {numbering, 0, CpuRange::to_the_end};
  const std::size_t dash = text.find('-');
  const auto first = parse_number<int>(trim(text.substr(0, dash)));
  const auto last = dash == text.npos ? first : parse_number<int>(trim(text.substr(dash + 1)));
  if (!first || !last || *first > *last || *last > largest_cpu_number) {
    fail("{} is not a number up to {} or a rising range, such as 2-5", in_quotes(text), largest_cpu_number);
  }
  return {numbering, *first, *last};
}

void add_on_sockets(CpuList& list, const CpuRange& sockets, CpuRange cores) {
  constexpr int most_sockets = 64;
  for (cores.socket = sockets.first; cores.socket <= std::min(sockets.last, most_sockets); ++cores.socket) {
    list.push_back(cores);
  }
}

CpuList not_empty(CpuList list, std::string_view text) {
  if (list.empty()) fail("{} names no CPU", in_quotes(text));
  return list;
}

int number_of(const Cpu& cpu, const CpuRange& range, bool threads_are_cores) {
  if (range.numbering != Numbering::logical) return cpu.number;
  if (range.socket >= 0) return cpu.core_on_socket;
  return threads_are_cores ? cpu.thread : cpu.core;
}

}  // namespace

CpuList parse_cpu_list(std::string_view text, Numbering numbering) {
  CpuList list;
  for (const std::string& range : split(text, ",+")) list.push_back(parse_cpu_range(range, numbering));
  return not_empty(std::move(list), text);
}

CpuList parse_cpu_mask(std::string_view text) {
  std::string digits = lower_case(trim(text));
  if (digits.starts_with("0x")) digits.erase(0, 2);
  CpuList list;
  for (int bit = 0; !digits.empty(); digits.pop_back()) {
    const std::size_t digit = std::string_view("0123456789abcdef").find(digits.back());
    if (digit == digits.npos) fail("{} is not a hexadecimal mask", in_quotes(text));
    for (int place = 0; place < 4; ++place, ++bit) {
      if ((digit >> place & 1) != 0) list.push_back({Numbering::kernel, bit, bit});
    }
  }
  return not_empty(std::move(list), text);
}

CpuList parse_slot_list(std::string_view text) {
  CpuList list;
  for (std::string group : split(lower_case(text), ";")) {
    const bool names_sockets = group.starts_with('s') && group.find(':') == group.npos;
    if (group.starts_with('s')) group.erase(0, 1);
    std::optional<CpuRange> sockets;
    for (const std::string& term : split(group, ",")) {
      const std::size_t colon = term.find(':');
      if (colon != term.npos || names_sockets)
        sockets = parse_cpu_range(term.substr(0, colon), Numbering::logical);
      const CpuRange cores =
          parse_cpu_range(names_sockets ? "*" : term.substr(colon + 1), Numbering::logical);
      if (sockets) {
        add_on_sockets(list, *sockets, cores);
      } else {
        list.push_back(cores);
      }
    }
  }
  return not_empty(std::move(list), text);
}

std::vector<CpuSet> entries_of(const CpuList& list, std::span<const Cpu> cpus, bool threads_are_cores) {
  std::vector<CpuSet> entries;
  for (const CpuRange& range : list) {
    std::map<int, CpuSet> found;
    for (const Cpu& cpu : cpus) {
      const int number = number_of(cpu, range, threads_are_cores);
      if (number < range.first || number > range.last) continue;
      if (range.numbering == Numbering::kernel_cores) {
        found[number] = part_around(cpu, cpus, BindingRequest::Level::core);
      } else if (range.socket < 0 || range.socket == cpu.socket) {
        found[number].push_back(cpu);
      }
    }
    for (auto& [number, entry] : found) entries.push_back(std::move(entry));
  }
  return entries;
}

CpuSet listed_cpus(std::span<const Cpu> cpus, const BindingRequest& request) {
  const auto numbers_in = [&](const CpuList& list) {
    std::set<int> numbers;
    for (const CpuSet& entry : entries_of(list, cpus, request.threads_are_cores)) {
      for (const Cpu& cpu : entry) numbers.insert(cpu.number);
    }
    return numbers;
  };
  const std::set<int> allowed = numbers_in(request.allowed);
  const std::set<int> excluded = numbers_in(request.excluded);
  CpuSet listed;
  std::ranges::copy_if(cpus, std::back_inserter(listed), [&](const Cpu& cpu) {
    return (request.allowed.empty() || allowed.contains(cpu.number)) && !excluded.contains(cpu.number);
  });
  return listed;
}

int count_listed_parts(BindingRequest::Level level, const BindingRequest& request) {
  const CpuSet listed = listed_cpus(load_topology(is_cache(level)).cpus, request);
  return std::max(1, static_cast<int>(group_by(listed, level).size()));
}

std::int64_t length_of(const CpuList& list) {
  std::int64_t length = 0;
  for (const CpuRange& range : list) length += std::int64_t{range.last} - range.first + 1;
  return length;
}

}  // namespace plait
