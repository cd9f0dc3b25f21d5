#pragma once

#include <algorithm>
#include <optional>

#include "io/file.hpp"

namespace plait::io {

// How the aggregators divide a file. Its stripes are dealt out to them in turn, and each is cut into windows
// that fit a buffer. Aggregators are numbered from 0.
struct Domains {
  static Domains of(File& file, const Hints& hints);

  int owner_of(Count address) const { return int(address / stripe % aggregators); }
  Bounds window_at(Count address) const {
    const Count inside = address % stripe / window * window;
    const Count start = address / stripe * stripe + inside;
    return {start, start + std::min({window, stripe - inside, INT64_MAX - start})};
  }
  // The aggregator's first address in `range`.
  std::optional<Count> first_in(Bounds range, int aggregator) const {
    const Count stripes_ahead = (aggregator - owner_of(range.lower) + aggregators) % aggregators;
    const Count distance = stripes_ahead == 0 ? 0 : stripes_ahead * stripe - range.lower % stripe;
    return distance < range.length() ? std::optional(range.lower + distance) : std::nullopt;
  }

  Count stripe = 1;
  Count window = 1;
  Count aggregators = 1;
};

// In the file's communicator.
int rank_of_aggregator(File& file, int aggregator);

}  // namespace plait::io
