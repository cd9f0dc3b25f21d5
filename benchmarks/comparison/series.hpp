#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <vector>

namespace plait::bench {

// How far apart the cores are. A hypervisor moves them about, and a row's winner can change with that.
enum class Distance { near, far };
inline constexpr std::array distances{Distance::near, Distance::far};

// One library's results for one row.
class Series {
 public:
  // The trips are a cache line's, in nanoseconds. A round during which the distance changed is dropped.
  void add(double value, double trip_before, double trip_after);

  std::size_t rounds() const { return rounds_; }  // dropped ones too
  std::size_t rounds_at(Distance distance) const { return at(distance).size(); }
  std::optional<double> median_at(Distance distance) const;
  // How far, as a share of it, the median may be off: its 95% interval, estimated from the quartiles.
  std::optional<double> noise_at(Distance distance) const;

 private:
  const std::vector<double>& at(Distance distance) const { return distance == Distance::near ? near_ : far_; }

  std::vector<double> near_, far_;  // sorted
  std::size_t rounds_ = 0;
};

}  // namespace plait::bench
