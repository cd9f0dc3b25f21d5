// The tables: Plait beside the peers, and beside the baseline. A row has a line for each distance of the
// cores.

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <utility>

#include "base/text.hpp"
#include "benchmarks/common/curve.hpp"
#include "benchmarks/common/sizes.hpp"
#include "benchmarks/comparison/comparison.hpp"
#include "benchmarks/comparison/table.hpp"

namespace plait::bench {
namespace {

constexpr std::string_view fewer_rounds = "†";

std::string value_cell(std::optional<double> value) { return value ? format_value(*value) : ""; }
std::string ratio_cell(std::optional<double> ratio) { return ratio ? fmt::format("{:.2f}×", *ratio) : ""; }

void append(Cells& cells, const Cells& more) { cells.insert(cells.end(), more.begin(), more.end()); }

class RowTable {
 public:
  explicit RowTable(const Cells& heads) { append(lines_[0], heads); }

  // `figures` fill each line of the row, and `verdict` ends the first.
  void add(const Row& row, const Speedup& speedup, const std::function<Cells(Distance)>& figures,
           const Cells& verdict) {
    const std::size_t first = lines_.size();
    for (const Distance distance : distances) {
      if (row.own.rounds_at(distance) == 0) continue;
      const bool counts = std::ranges::count(speedup.counted(), distance) != 0;
      const std::size_t rounds = speedup.rounds_at(distance);
      lines_.push_back({"", "", distance == Distance::near ? "near" : "far",
                        counts ? std::to_string(rounds) : fmt::format("({})", rounds)});
      append(lines_.back(), figures(distance));
    }
    if (lines_.size() == first) lines_.push_back({"", "", row.own.rounds() > 0 ? "moved" : "", "0"});
    Cells& line = lines_[first];
    if (std::exchange(layout_, row.layout_title) != row.layout_title) line[0] = row.layout_title;
    line[1] = fmt::format("{}, {}", row.title, unit::for_people(row.unit));
    line.resize(lines_[0].size() - verdict.size());
    append(line, verdict);
  }

  std::string text() const { return format_table(lines_, 3); }

 private:
  std::vector<Cells> lines_ = {{"Layout", "Case", "Cores", "Rounds", "Plait"}};
  std::string layout_;
};

void add_beside_peers(RowTable& table, const Row& row) {
  const Speedup speedup = row.against_peers();
  const auto peer_ratio = [&](auto ratio) { return row.has_ratio_to_peers() ? ratio_cell(ratio) : ""; };
  std::size_t most_rounds = row.own.rounds();
  for (const Series& peer : row.peers) most_rounds = std::max(most_rounds, peer.rounds());
  const auto figures = [&](Distance distance) {
    const auto cell = [&](const Series& series) {
      return value_cell(series.median_at(distance)).append(series.rounds() < most_rounds ? fewer_rounds : "");
    };
    Cells cells = {cell(row.own)};
    std::ranges::transform(row.peers, std::back_inserter(cells), cell);
    cells.push_back(peer_ratio(speedup.ratio_at(distance)));
    return cells;
  };
  const std::optional<bool> is_met = row.is_met();
  const std::string result = is_met == true ? "met" : is_met == false ? "**missed**" : "";
  table.add(row, speedup, figures, {peer_ratio(speedup.ratio()), row.target.text, result});
}

std::string format_peers(const Comparison& comparison) {
  Cells heads = comparison.peers;
  append(heads, {"Ratio", "Mean", "Target", "Result"});
  RowTable table(heads);
  for (const Row& row : comparison.rows) add_beside_peers(table, row);
  std::string text = table.text();
  const bool has_gaps = text.find(fewer_rounds) != std::string::npos;
  text += fmt::format("\nTargets met: {} of {}. The ratio is Plait's to the best peer; higher is better.\n",
                      std::ranges::count(comparison.rows, true, &Row::is_met), comparison.rows.size());
  if (has_gaps)
    text +=
        fmt::format("{} Fewer rounds or none: a job failed, ran out of time or was not run.\n", fewer_rounds);
  return text;
}

void add_beside_baseline(RowTable& table, const Row& row) {
  const Speedup speedup = row.against_baseline();
  const auto figures = [&](Distance distance) {
    const auto own_noise = row.own.noise_at(distance), baseline_noise = row.baseline.noise_at(distance);
    return Cells{value_cell(row.own.median_at(distance)), value_cell(row.baseline.median_at(distance)),
                 ratio_cell(speedup.ratio_at(distance)),
                 own_noise && baseline_noise
                     ? fmt::format("±{:.0f}%", 100 * std::hypot(*own_noise, *baseline_noise))
                     : ""};
  };
  const std::optional<bool> is_slower = row.is_slower_than_baseline();
  const std::string result = is_slower == true ? "**slower**" : is_slower == false ? "ok" : "**unknown**";
  table.add(row, speedup, figures, {ratio_cell(speedup.ratio()), result});
}

std::string format_baseline(const Comparison& comparison) {
  RowTable table({"Baseline", "Ratio", "Noise", "Mean", "Result"});
  std::vector<std::string> doubtful;
  for (const Row& row : comparison.rows) {
    add_beside_baseline(table, row);
    if (row.is_slower_than_baseline() != false) doubtful.push_back(row.name);
  }
  std::string text = fmt::format(
      "{}\nMore than 5% slower: {} of {}. The ratio is Plait's to the baseline; higher is better.\n",
      table.text(), std::ranges::count(comparison.rows, true, &Row::is_slower_than_baseline),
      comparison.rows.size());
  if (!doubtful.empty())
    text += fmt::format("For more rounds of the marked rows, run again with `--add --rows {}`.\n",
                        join(doubtful, ","));
  return text;
}

}  // namespace

std::string format_markdown(const Comparison& comparison) {
  std::string text;
  if (!comparison.peers.empty() || !comparison.has_baseline) text += format_peers(comparison) + '\n';
  if (comparison.has_baseline) text += format_baseline(comparison) + '\n';
  return text +
         "Figures are medians. The mean is geometric, of the near and far ratios, and leaves out a line "
         "whose "
         "rounds are in brackets.\n";
}

}  // namespace plait::bench
