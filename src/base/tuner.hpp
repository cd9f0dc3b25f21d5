#pragma once

#include <algorithm>
#include <array>
#include <cstddef>

#include "base/clock.hpp"

namespace plait {

// Finds out which of two ways to copy is quicker, and keeps checking. The answer differs between processors
// and kernels, and changes when a rank moves to another core.
class Tuner {
 public:
  // The challenger leads only if it takes less than `margin` times the favourite's time.
  explicit Tuner(double margin, std::size_t bytes_before_first_trial = first_trial_interval)
      : margin_(margin), bytes_until_trial_(bytes_before_first_trial) {}

  bool has_timed_favourite() const { return cost_[0] != 0; }
  bool challenger_leads() const { return cost_[1] < cost_[0] * margin_; }

  // Counts bytes about to be copied, and says whether some should go the way that is behind.
  bool is_trial_due(std::size_t bytes) {
    bytes_until_trial_ -= std::min(bytes, bytes_until_trial_);
    if (bytes_until_trial_ != 0) return false;
    bytes_until_trial_ = trial_interval_ = std::min(trial_interval_ * 3 / 2, longest_trial_interval);
    return true;
  }

  // For work that comes in small pieces, each of which goes one way.
  bool is_challengers_turn(std::size_t bytes) { return challenger_leads() != is_trial_due(bytes); }

  void record(bool by_challenger, std::size_t bytes, Duration time) {
    double& cost = cost_[by_challenger];
    const double sample = to_seconds(time) / double(bytes);
    // Page faults and interruptions only ever add time, so a low sample counts for more than a high one.
    if (cost == 0) cost = sample;
    cost += sample < cost ? (sample - cost) / 2 : (std::min(sample, 2 * cost) - cost) / 8;
  }

 private:
  static constexpr std::size_t first_trial_interval = 32 << 10;
  static constexpr std::size_t longest_trial_interval = 16 << 20;

  double margin_;
  std::array<double, 2> cost_{};  // seconds a byte, of the favourite and the challenger; 0 until tried
  std::size_t bytes_until_trial_;
  std::size_t trial_interval_ = first_trial_interval;
};

}  // namespace plait
