// The tags of a communicator's collectives. Each run has its own, so that one that fails can be revoked
// without harm to the next, which some ranks may have begun already.
#pragma once

#include <cstdint>

#include "collectives/selection.hpp"
#include "engine/engine.hpp"

namespace plait::coll {

// In place of a collective: the making of a communicator.
inline constexpr auto construction = static_cast<Collective>(collective_kinds);

// Consecutive tags for numbered runs, which are used again after a lap.
class TagRing {
 public:
  constexpr TagRing(int first, int runs, int tags_per_run = 1)
      : first_(first), runs_(runs), tags_per_run_(tags_per_run) {}

  int tag_of(std::uint64_t run) const { return first_ + static_cast<int>(run % runs_) * tags_per_run_; }

  // For each run in turn. Ranks are never a quarter of a lap apart, so older revocations have done their job.
  int take(Engine& engine, Context context, std::uint64_t run) const {
    if (run % (runs_ / 4) == 0) [[unlikely]] {
      const int first = tag_of(run + runs_ / 2);
      engine.forget_revocations(context, first, first + (runs_ / 4 * tags_per_run_ - 1));
    }
    return tag_of(run);
  }

 private:
  int first_;
  int runs_;  // a power of two
  int tags_per_run_;
};

// A blocking call adds its kind, so that ranks that call different collectives cannot take each other's data.
// No kind leads to any_tag.
inline constexpr TagRing blocking_tags{-(1 << 30), 1 << 25, 32};
static_assert(static_cast<int>(construction) < 31);

inline constexpr TagRing nonblocking_tags{0, 1 << 30};

// Persistent requests may start in any order, so each has tags of its own. The first of a communicator have a
// ring each. A later one has a single tag, and so stays failed once a run of it has been revoked.
inline constexpr std::uint64_t requests_with_rings = 1023;
inline constexpr int runs_per_request = 1 << 20;

inline int take_persistent_tag(Engine& engine, Context context, std::uint64_t request, std::uint64_t run) {
  if (request >= requests_with_rings) return TagRing(INT32_MIN, 1 << 30).tag_of(request);
  const TagRing ring((1 << 30) + static_cast<int>(request) * runs_per_request, runs_per_request);
  return ring.take(engine, context, run);
}

}  // namespace plait::coll
