#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "base/clock.hpp"

namespace plait::io {

// What one rank has done with one file, for the profile.
struct Usage {
  struct Transfers {
    std::uint64_t bytes = 0;
    Duration time{};
  };

  Transfers reads;
  Transfers writes;
  Duration other_time{};  // opening, closing, syncing and the like
};

using UsageByPath = std::map<std::string, Usage>;

}  // namespace plait::io
