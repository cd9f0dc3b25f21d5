#pragma once

#include <optional>
#include <span>
#include <vector>

#include "benchmarks/comparison/series.hpp"

namespace plait::bench {

enum class Better { lower, higher };

// Plait against the best of some rivals on one row, near with near and far with far. It refers to their
// series.
class Speedup {
 public:
  Speedup(const Series& own, std::span<const Series> rivals, Better better);

  // The fewest that any library has there. A rival that ran only once is not waited for.
  std::size_t rounds_at(Distance distance) const;
  // The distances that have rounds, less one that has under three while the other has more.
  const std::vector<Distance>& counted() const { return counted_; }

  std::optional<double> best_at(Distance distance) const;
  std::optional<double> ratio_at(Distance distance) const;

  // These are geometric means over the counted distances.
  std::optional<double> mean_of(const Series& series) const;
  std::optional<double> best() const;
  std::optional<double> ratio() const { return times_better(mean_of(own_), best()); }

  // How many times better a value is than another.
  std::optional<double> times_better(std::optional<double> value, std::optional<double> other) const;

 private:
  const Series& own_;
  std::span<const Series> rivals_;
  Better better_;
  std::vector<Distance> counted_;
};

}  // namespace plait::bench
