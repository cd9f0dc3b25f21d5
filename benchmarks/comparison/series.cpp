#include "benchmarks/comparison/series.hpp"

#include <algorithm>
#include <cmath>

#include "benchmarks/common/median.hpp"

namespace plait::bench {

void Series::add(double value, double trip_before, double trip_after) {
  constexpr double shortest_far_trip = 150;
  ++rounds_;
  const bool is_near = trip_before < shortest_far_trip;
  if (is_near != (trip_after < shortest_far_trip)) return;
  std::vector<double>& values = is_near ? near_ : far_;
  values.insert(std::ranges::upper_bound(values, value), value);
}

std::optional<double> Series::median_at(Distance distance) const {
  return at(distance).empty() ? std::nullopt : std::optional(median(at(distance)));
}

// The notch of a box plot.
std::optional<double> Series::noise_at(Distance distance) const {
  const std::vector<double>& values = at(distance);
  if (values.size() < 3 || median(values) <= 0) return std::nullopt;
  const std::size_t quarter = values.size() / 4;
  const double between_quartiles = values[values.size() - 1 - quarter] - values[quarter];
  return 1.58 * between_quartiles / std::sqrt(values.size()) / median(values);
}

}  // namespace plait::bench
