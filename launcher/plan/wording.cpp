#include "launcher/plan/wording.hpp"

#include "base/error.hpp"
#include "base/text.hpp"

namespace plait {

std::string counted(std::size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string wrapped_lines(std::string_view text, std::size_t indent) {
  constexpr std::size_t width = 80;
  std::string lines;
  std::size_t column = 0;
  for (const std::string& word : split(text, " ")) {
    if (column + 1 + word.size() > width) {
      lines += '\n';
      column = 0;
    }
    const std::string piece = std::string(column == 0 ? indent : 1, ' ') + word;
    lines += piece;
    column += piece.size();
  }
  return lines.empty() ? lines : lines + '\n';
}

}  // namespace plait
