#pragma once

#include <cstddef>
#include <string_view>

namespace plait {

// Input past these is refused before anything is built from it.
inline constexpr std::size_t max_host_name_length = 253;
inline constexpr std::size_t max_hosts = 65'536;
inline constexpr int max_slots = 1'048'576;  // also the most ranks

// A count from `least` to max_slots. Throws, naming `what`, on anything else.
int parse_count(std::string_view text, std::string_view what, int least = 1);

}  // namespace plait
