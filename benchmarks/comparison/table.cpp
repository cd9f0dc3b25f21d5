#include "benchmarks/comparison/table.hpp"

#include <algorithm>

namespace plait::bench {
namespace {

std::size_t characters_in(const std::string& text) {
  return std::ranges::count_if(text, [](unsigned char byte) { return (byte & 0xc0) != 0x80; });
}

}  // namespace

std::string format_table(std::vector<Cells> lines, std::size_t text_columns) {
  std::vector<std::size_t> widths(lines[0].size());
  for (Cells& cells : lines) {
    cells.resize(widths.size());
    for (std::size_t i = 0; i < cells.size(); ++i) widths[i] = std::max(widths[i], characters_in(cells[i]));
  }
  std::string rule;
  for (std::size_t i = 0; i < widths.size(); ++i)
    rule += '|' + std::string(widths[i] + 1, '-') + (i < text_columns ? '-' : ':');
  std::string text;
  for (const Cells& cells : lines) {
    for (std::size_t i = 0; i < cells.size(); ++i) {
      const std::string padding(widths[i] - characters_in(cells[i]), ' ');
      text += "| " + (i < text_columns ? cells[i] + padding : padding + cells[i]) + ' ';
    }
    text += &cells == &lines.front() ? "|\n" + rule + "|\n" : "|\n";
  }
  return text;
}

}  // namespace plait::bench
