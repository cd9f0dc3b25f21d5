#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "benchmarks/comparison/speedup.hpp"

namespace plait::bench {

struct Target {
  enum class Kind { ratio, at_least, under };

  Kind kind = Kind::ratio;
  double value = 0;
  std::string text;
};

// One case on one layout.
struct Row {
  std::string name;  // as --rows takes it
  std::string layout_title;
  std::string title;
  std::string unit;
  Target target;
  Series own;
  Series baseline;            // another build of Plait
  std::vector<Series> peers;  // as in Comparison::peers

  Speedup against_peers() const;
  Speedup against_baseline() const;
  // A ratio of shares says nothing: the peers' are often zero.
  bool has_ratio_to_peers() const;

  // Neither has an answer if the figures are lacking.
  std::optional<bool> is_met() const;
  // By more than 5%, near or far. A loss in too few rounds to count leaves that open.
  std::optional<bool> is_slower_than_baseline() const;
};

struct Comparison {
  std::vector<std::string> peers;
  bool has_baseline = false;
  std::vector<Row> rows;  // those with samples, in the order of the targets
};

// The first two are the contents of layouts.txt and targets.txt. A line of `samples` is
// "layout,library,trip before,trip after," followed by a line of plait-bench's CSV, or by nothing for a
// library that was tried. The libraries "Plait" and "Baseline" are no peers.
Comparison read_comparison(std::string_view layouts, std::string_view targets, std::string_view samples);

std::string format_markdown(const Comparison& comparison);
std::string draw_comparison(const Comparison& comparison);

}  // namespace plait::bench
