#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <string_view>

namespace plait {

using Author = std::int64_t;

// Joins what several authors write to one place, so that no line holds the text of two.
class LineJoiner {
 public:
  // The bytes to write for `text`. A line that another author has left open is ended first, and `tag` goes
  // before each new line.
  std::string join(Author author, std::string_view tag, std::string_view text);

 private:
  std::optional<Author> open_line_by_;
  std::set<Author> interrupted_;
};

}  // namespace plait
