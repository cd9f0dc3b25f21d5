#include "benchmarks/comparison/speedup.hpp"

#include <algorithm>
#include <cmath>

namespace plait::bench {
namespace {

template <class ValueAt>
std::optional<double> geometric_mean(const std::vector<Distance>& over, ValueAt value_at) {
  if (over.empty()) return std::nullopt;
  double product = 1;
  for (const Distance distance : over) {
    const std::optional<double> value = value_at(distance);
    if (!value) return std::nullopt;
    product *= *value;
  }
  return over.size() == 1 ? product : std::sqrt(product);
}

}  // namespace

Speedup::Speedup(const Series& own, std::span<const Series> rivals, Better better)
    : own_(own), rivals_(rivals), better_(better) {
  const std::size_t most = std::max(rounds_at(Distance::near), rounds_at(Distance::far));
  for (const Distance distance : distances) {
    if (rounds_at(distance) >= std::clamp<std::size_t>(most, 1, 3)) counted_.push_back(distance);
  }
}

std::size_t Speedup::rounds_at(Distance distance) const {
  if (std::ranges::any_of(rivals_, &Series::rounds) && !best_at(distance)) return 0;
  std::size_t fewest = own_.rounds_at(distance);
  for (const Series& rival : rivals_) {
    if (rival.rounds() > 1) fewest = std::min(fewest, rival.rounds_at(distance));
  }
  return fewest;
}

std::optional<double> Speedup::best_at(Distance distance) const {
  std::optional<double> best;
  for (const Series& rival : rivals_) {
    const auto value = rival.median_at(distance);
    if (value && (!best || (*value < *best) == (better_ == Better::lower))) best = value;
  }
  return best;
}

std::optional<double> Speedup::ratio_at(Distance distance) const {
  return times_better(own_.median_at(distance), best_at(distance));
}

std::optional<double> Speedup::mean_of(const Series& series) const {
  return geometric_mean(counted_, [&](Distance distance) { return series.median_at(distance); });
}

std::optional<double> Speedup::best() const {
  return geometric_mean(counted_, [&](Distance distance) { return best_at(distance); });
}

std::optional<double> Speedup::times_better(std::optional<double> value, std::optional<double> other) const {
  if (!value || !other) return std::nullopt;
  if (*value == *other) return 1;  // even two zeros
  return better_ == Better::lower ? *other / *value : *value / *other;
}

}  // namespace plait::bench
