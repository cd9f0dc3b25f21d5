#pragma once

#include <atomic>
#include <cstddef>

#include "base/clock.hpp"

namespace plait {

// What a path delivered for all ranks of this host, while some rank's chunk kept it busy.
struct alignas(8) Delivery {
  double bytes_per_second() const { return seconds > 0 ? double(bytes) / seconds : 0; }

  float bytes = 0;
  float seconds = 0;
};

// The first chunks of one rail, which give its path a rate. It leaves out the early ones, which may include
// setting up a connection or the burst that a shaped link lets through, and the slowest, which may show a
// busy peer.
class RateTrial {
 public:
  static constexpr int chunks_to_warm_up = 6;
  static constexpr int chunks = chunks_to_warm_up + 6;

  void add(Delivery chunk);
  bool is_over() const { return chunks_so_far_ == chunks; }
  // So far. It is empty after one chunk.
  Delivery result() const { return sum_; }

 private:
  Delivery sum_;
  Delivery slowest_;
  int chunks_so_far_ = 0;
};

// What a path has delivered lately, over the time for which it had something to deliver. If two ranks add to
// it at once, one's chunk may go uncounted.
class RateMeter {
 public:
  // 0 until a trial has ended.
  double measured() const { return recent_.load().bytes_per_second(); }
  // Until then, what a trial has shown so far, or 0. A shaped link can make that far too high.
  double best_known() const;

  void note_trial(const RateTrial& trial);
  // `journey` is the time from when the chunk was sent until it landed.
  void add(Delivery chunk, Duration journey);
  void forget();

 private:
  static_assert(std::atomic<Delivery>::is_always_lock_free && std::atomic<double>::is_always_lock_free);

  std::atomic<Delivery> recent_;
  std::atomic<double> estimate_;
};

}  // namespace plait
