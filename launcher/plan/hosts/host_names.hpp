#pragma once

#include <string_view>

#include "base/text.hpp"

namespace plait {

// `node` for `node.lab.org`.
inline std::string_view short_name(std::string_view name) { return name.substr(0, name.find('.')); }

// Whether two names are equal but for letter case, or one is the short form of the other.
inline bool is_same_host(std::string_view one, std::string_view other) {
  const std::string first = lower_case(one);
  const std::string second = lower_case(other);
  return first == second || first == short_name(second) || short_name(first) == second;
}

}  // namespace plait
