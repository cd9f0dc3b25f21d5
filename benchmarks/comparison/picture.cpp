// A line for each row, on an axis of speed relative to the best peer: a bar for Plait and a dot for each
// peer.

#include <fmt/core.h>

#include "benchmarks/common/curve.hpp"
#include "benchmarks/common/sizes.hpp"
#include "benchmarks/common/svg.hpp"
#include "benchmarks/comparison/comparison.hpp"

namespace plait::bench {
namespace {

constexpr double width = 900;
constexpr double margin = 16;
constexpr double row_height = 21;
constexpr double rows_top = 100;
constexpr double figures_right = width - margin;
constexpr Scale speed_axis{1.0 / 8, 64, 270, 740, true};
constexpr std::string_view target_colour = "#000000";

void draw_target_mark(Svg& svg, Position at) {
  svg.line({at.x, at.y - 8}, {at.x, at.y + 8}, target_colour, 2);
}

void draw_legend(Svg& svg, const Comparison& comparison) {
  Position at{margin + 8, 50};
  const auto label = [&](std::string_view name) {
    svg.text({at.x + 12, at.y}, name);
    at.x += 38 + 7 * static_cast<double>(name.size());
  };
  svg.line({at.x - 8, at.y}, {at.x + 8, at.y}, palette(0), 11);
  label("Plait");
  for (std::size_t peer = 0; peer < comparison.peers.size(); ++peer) {
    svg.dot(at, 4, palette(peer + 1));
    label(comparison.peers[peer]);
  }
  draw_target_mark(svg, at);
  label("target");
}

void draw_speed_axis(Svg& svg, double bottom) {
  for (int power = -3; power <= 6; ++power) {
    const int factor = 1 << std::abs(power);
    const double x = speed_axis(power < 0 ? 1.0 / factor : factor);
    svg.line({x, rows_top - 8}, {x, bottom}, power == 0 ? faint_colour : grid_colour);
    svg.text({x, rows_top - 18},
             fmt::format("{}{}{}×",
                         power == -3  ? "≤"
                         : power == 6 ? "≥"
                                      : "",
                         power < 0 ? "1/" : "", factor),
             {.anchor = "middle", .size = 11});
  }
  svg.text({figures_right, rows_top - 18}, "Plait", {.anchor = "end", .bold = true});
}

void draw_ratios(Svg& svg, const Row& row, const Speedup& speedup, double y) {
  if (const auto ratio = speedup.ratio()) {
    svg.line({speed_axis(1), y}, {speed_axis(*ratio), y}, palette(0), 11);
    svg.text({speed_axis.end + 52, y}, fmt::format("{:.{}f}×", *ratio, *ratio < 10 ? 2 : 0),
             {.anchor = "end", .bold = true});
  }
  const std::optional<double> goal = row.target.kind == Target::Kind::ratio
                                         ? row.target.value
                                         : speedup.times_better(row.target.value, speedup.best());
  if (goal) draw_target_mark(svg, {speed_axis(*goal), y});
  for (std::size_t peer = 0; peer < row.peers.size(); ++peer) {
    if (const auto ratio = speedup.times_better(speedup.mean_of(row.peers[peer]), speedup.best()))
      svg.dot({speed_axis(*ratio), y}, 4, palette(peer + 1));
  }
}

void draw_row(Svg& svg, const Row& row, double y) {
  const Speedup speedup = row.against_peers();
  svg.text({margin + 12, y}, row.title);
  if (const auto own = speedup.mean_of(row.own))
    svg.text({figures_right, y}, fmt::format("{} {}", format_value(*own), unit::for_people(row.unit)),
             {.anchor = "end"});
  const auto best = speedup.best();
  if (!best) return;
  if (row.has_ratio_to_peers()) return draw_ratios(svg, row, speedup, y);
  svg.text({speed_axis(1) + 8, y},
           fmt::format("best peer: {} {}; target: {}", format_value(*best), row.unit, row.target.text),
           {.colour = faint_colour});
}

}  // namespace

std::string draw_comparison(const Comparison& comparison) {
  const std::vector<Row>& rows = comparison.rows;
  const auto starts_layout = [&](std::size_t i) {
    return i == 0 || rows[i].layout_title != rows[i - 1].layout_title;
  };
  double bottom = rows_top;
  for (std::size_t i = 0; i < rows.size(); ++i) bottom += (starts_layout(i) ? 2 : 1) * row_height;

  Svg svg;
  svg.text({margin, 22}, "Speed relative to the best peer (further right is better)",
           {.size = 15, .bold = true});
  draw_legend(svg, comparison);
  draw_speed_axis(svg, bottom);
  double y = rows_top + row_height / 2;
  for (std::size_t i = 0; i < rows.size(); ++i, y += row_height) {
    if (starts_layout(i)) {
      svg.text({margin, y}, rows[i].layout_title, {.bold = true});
      y += row_height;
    }
    draw_row(svg, rows[i], y);
  }
  return svg.document(width, bottom + margin);
}

}  // namespace plait::bench
