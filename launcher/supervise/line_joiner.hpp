#pragma once

#include <optional>
#include <set>
#include <string>
#include <string_view>

namespace plait {

// Joins what several authors write to one place, so that no line holds the text of two.
class LineJoiner {
 public:
  // The bytes to write for `text`. A line that another author has left open is ended first, and `tag` goes
  // before each new line.
  std::string join(int author, std::string_view tag, std::string_view text);

 private:
  std::optional<int> open_line_by_;
  std::set<int> interrupted_;
};

}  // namespace plait
