#pragma once

#include <cstddef>

#include "base/clock.hpp"

namespace plait {

// What a rail has delivered lately, over the time for which it had something to deliver.
//
// A trial of a few chunks gives the first rate. It leaves out the early ones, which may include setting up a
// connection or the burst that a shaped link lets through, and the slowest, which may show a busy peer.
class RateMeter {
 public:
  bool is_trusted() const { return recent_.seconds > 0; }
  double bytes_per_second() const;
  void add(std::size_t bytes, Duration time);

  bool is_on_trial() const { return trial_chunks_ < chunks_to_warm_up + chunks_to_measure; }
  // The rate so far holds until the new trial ends.
  void begin_trial();

 private:
  struct Delivery {
    double bytes = 0;
    double seconds = 0;
  };

  static constexpr int chunks_to_warm_up = 6;
  static constexpr int chunks_to_measure = 6;

  void add_to_trial(Delivery chunk);
  void add_to_recent(Delivery chunk);

  Delivery recent_;
  Delivery trial_;
  Delivery slowest_of_trial_;
  int trial_chunks_ = 0;
};

}  // namespace plait
