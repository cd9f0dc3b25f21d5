#pragma once

// Pieces of the launcher's messages and help.

#include <cstddef>
#include <string>
#include <string_view>

#include "base/quoting.hpp"

namespace plait {

// Such as "1 host" or "2 hosts".
std::string counted(std::size_t count, std::string_view noun);

// The words of `text` as indented lines that fit a terminal.
std::string wrapped_lines(std::string_view text, std::size_t indent);

}  // namespace plait
