#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <vector>

#include "engine/envelope.hpp"

namespace plait::coll {

// The sum of some members' votes in an agreement, and in the end its outcome. Adding a vote twice changes
// nothing, so a rank may send its sum again, and to another rank.
struct Tally {
  struct Failure {
    std::int32_t place;
    std::int32_t is_acknowledged;  // by every voter
  };

  const Failure* find(int place) const {
    const auto found = std::ranges::find(failures, place, &Failure::place);
    return found != failures.end() ? &*found : nullptr;
  }

  // If this throws, nothing has changed.
  void add(const Tally& other) {
    failures.reserve(failures.size() + other.failures.size());
    for (Failure& own : failures) {
      const Failure* same = other.find(own.place);
      own.is_acknowledged &= same != nullptr ? same->is_acknowledged : 0;
    }
    for (const Failure& failure : other.failures) note_failure(failure.place);
    for (std::size_t side = 0; side < flags.size(); ++side) flags[side] &= other.flags[side];
  }

  void note_failure(int place) {
    if (find(place) == nullptr) failures.push_back({place, 0});
  }

  std::array<std::int32_t, 2> flags{~0, ~0};  // of each group
  Context new_context = 0;                    // in the outcome of a shrink, unless none was left
  std::vector<Failure> failures;
};

}  // namespace plait::coll
