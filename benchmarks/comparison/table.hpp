#pragma once

#include <cstddef>
#include <string>
#include <vector>

namespace plait::bench {

using Cells = std::vector<std::string>;

// A Markdown table whose first line is its head, padded so that it reads well on a terminal too. The columns
// after the text columns align to the right, and a line may end early.
std::string format_table(std::vector<Cells> lines, std::size_t text_columns);

}  // namespace plait::bench
