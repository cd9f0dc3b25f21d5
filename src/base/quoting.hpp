#pragma once

#include <string>
#include <string_view>

namespace plait {

// Input as a message shows it: quoted, cut short, and with every byte outside ASCII made visible.
std::string in_quotes(std::string_view text);

}  // namespace plait
