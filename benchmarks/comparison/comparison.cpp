#include "benchmarks/comparison/comparison.hpp"

#include <algorithm>
#include <thread>

#include "base/error.hpp"
#include "base/text.hpp"
#include "benchmarks/common/curve.hpp"
#include "benchmarks/common/sizes.hpp"

namespace plait::bench {
namespace {

using Record = std::vector<std::string>;

enum SampleField {
  sample_layout,
  sample_library,
  sample_trip_before,
  sample_trip_after,
  sample_test,
  sample_size,
  sample_ranks,
  sample_value,
  sample_unit
};
enum TargetField { target_layout, target_test, target_text, target_title };

constexpr std::string_view own_label = "Plait", baseline_label = "Baseline";
constexpr double tolerated_slowdown = 1.05;

Better better_of(const Row& row) {
  const bool is_cost = row.unit == unit::microseconds || row.unit == "ms" || row.unit == unit::memory;
  return is_cost ? Better::lower : Better::higher;
}

double number_in(const std::string& text) {
  const auto number = parse_number<double>(text);
  if (!number) fail("'{}' is not a number", text);
  return *number;
}

std::vector<Record> read_records(std::string_view text, std::string_view separator) {
  std::vector<Record> records;
  for (const std::string& line : split(text, "\n")) {
    if (!line.starts_with('#')) records.push_back(split(line, separator));
  }
  return records;
}

Target parse_target(const std::string& text) {
  const Record words = split(text, " ");
  const std::string first = words.at(0).substr(0, words[0].size() - 1);  // without its % or x
  if (words.size() == 3 && words[0].ends_with('%') && words[1] == "of") {
    const double value = number_in(first) * number_in(words[2]) / 100;
    return {Target::Kind::at_least, value, fmt::format("{} ({})", format_value(value), text)};
  }
  if (text.starts_with("at least ")) return {Target::Kind::at_least, number_in(words.back()), text};
  if (text.starts_with("under ")) return {Target::Kind::under, number_in(words.back()), text};
  if (words.size() != 1 || !text.ends_with('x'))
    fail("'{}' is not a target such as 1.2x, 98% of 1195, at least 75 or under 10", text);
  return {Target::Kind::ratio, number_in(first), first + "×"};
}

std::string layout_title(const std::vector<Record>& layouts, const std::string& name) {
  for (const Record& layout : layouts) {
    if (layout.at(0) == name)
      return fmt::format(fmt::runtime(layout.back()), fmt::arg("cores", std::thread::hardware_concurrency()));
  }
  fail("there is no layout '{}'", name);
}

bool is_sample_of(const Record& sample, const Record& target) {
  const std::vector<std::string> test = split(target.at(target_test), ":");
  const std::size_t size = test.size() > 1 ? parse_size(test[1]) : 0;
  return sample.size() > sample_unit && sample[sample_layout] == target[target_layout] &&
         sample[sample_test] == test[0] && sample[sample_size] == std::to_string(size);
}

Series& series_of(Row& row, const std::vector<std::string>& peers, const std::string& label) {
  if (label == own_label) return row.own;
  if (label == baseline_label) return row.baseline;
  return row.peers[std::ranges::find(peers, label) - peers.begin()];
}

}  // namespace

Speedup Row::against_peers() const { return {own, peers, better_of(*this)}; }
Speedup Row::against_baseline() const { return {own, {&baseline, 1}, better_of(*this)}; }
bool Row::has_ratio_to_peers() const { return unit != unit::percent; }

std::optional<bool> Row::is_met() const {
  if (target.kind == Target::Kind::ratio) {
    const Speedup speedup = against_peers();
    if (!speedup.ratio()) return std::nullopt;
    const auto holds = [&](Distance at) { return speedup.ratio_at(at) >= std::min(target.value, 1.0); };
    return speedup.ratio() >= target.value && std::ranges::all_of(speedup.counted(), holds);
  }
  const Speedup alone(own, {}, better_of(*this));
  if (alone.counted().empty()) return std::nullopt;
  return std::ranges::all_of(alone.counted(), [&](Distance at) {
    return (own.median_at(at) < target.value) == (target.kind == Target::Kind::under);
  });
}

std::optional<bool> Row::is_slower_than_baseline() const {
  const Speedup speedup = against_baseline();
  const auto is_slower = [&](Distance at) {
    return speedup.ratio_at(at).value_or(1) < 1 / tolerated_slowdown;
  };
  if (std::ranges::any_of(speedup.counted(), is_slower)) return true;
  if (!speedup.ratio() || std::ranges::any_of(distances, is_slower)) return std::nullopt;
  return false;
}

Comparison read_comparison(std::string_view layouts, std::string_view targets, std::string_view samples) {
  const std::vector<Record> layout_records = read_records(layouts, "|");
  const std::vector<Record> sample_records = read_records(samples, ",");
  Comparison comparison;
  std::vector<std::string>& peers = comparison.peers;
  for (const Record& sample : sample_records) {
    const std::string& label = sample.at(sample_library);
    if (label == baseline_label) {
      comparison.has_baseline = true;
    } else if (label != own_label && std::ranges::count(peers, label) == 0) {
      peers.push_back(label);
    }
  }
  for (const Record& target : read_records(targets, "|")) {
    Row row{.name = target.at(target_layout) + '/' + target.at(target_test),
            .layout_title = layout_title(layout_records, target[target_layout]),
            .title = target.at(target_title),
            .target = parse_target(target[target_text])};
    row.peers.resize(peers.size());
    for (const Record& sample : sample_records) {
      if (!is_sample_of(sample, target)) continue;
      row.unit = sample[sample_unit];
      series_of(row, peers, sample[sample_library])
          .add(number_in(sample[sample_value]), number_in(sample[sample_trip_before]),
               number_in(sample[sample_trip_after]));
    }
    if (!row.unit.empty()) comparison.rows.push_back(std::move(row));
  }
  return comparison;
}

}  // namespace plait::bench
