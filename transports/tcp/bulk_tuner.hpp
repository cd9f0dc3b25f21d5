#pragma once

#include <algorithm>
#include <cstddef>
#include <utility>

#include "base/tuner.hpp"

namespace plait::tcp {

// Finds out whether a rank's large chunks move quicker with bulk threads or without, and keeps checking. A
// core that no rank of this job has may be busy all the same.
//
// Chunks overlap, and a thread on a busy core runs in time slices. So all chunks go one way for a round,
// which is timed as a whole. A round that goes the way that is behind is a trial.
class BulkTuner {
 public:
  bool uses_threads() const { return uses_threads_; }

  void chunk_ended(bool by_thread, std::size_t bytes, Instant began, Instant now) {
    const Instant busy_since = std::max(began, std::exchange(last_end_, now));
    if (by_thread != uses_threads_) {
      round_ = {};  // it begins when the chunks of the last one have gone
      return;
    }
    round_.bytes += bytes;
    round_.time += now - busy_since;
    if (++round_.chunks >= least_chunks && round_.bytes >= least_bytes && round_.time >= shortest_round)
      end_round();
  }

 private:
  struct Round {
    int chunks = 0;
    std::size_t bytes = 0;
    Duration time{};
  };

  static constexpr double margin = 0.9;  // the threads must save a tenth of the time
  static constexpr int least_chunks = 12;
  static constexpr std::size_t least_bytes = 32 << 20;  // far more than a socket holds
  static constexpr Duration shortest_round = std::chrono::milliseconds(10);
  // Rounds between trials. A new lead may be luck, so the gap starts short.
  static constexpr int shortest_gap = 2;
  static constexpr int gap_growth = 8;
  static constexpr int longest_gap = 128;

  void end_round() {
    const Round round = std::exchange(round_, {});
    tuner_.record(uses_threads_, round.bytes, round.time);
    if (!std::exchange(is_trial_, false)) --rounds_until_trial_;
    if (has_compared_ && tuner_.challenger_leads() != threads_lead_) {
      threads_lead_ = !threads_lead_;
      rounds_until_trial_ = gap_ = shortest_gap;
    }
    if (rounds_until_trial_ > 0) {
      uses_threads_ = threads_lead_;
      return;
    }
    // What the other way once cost says nothing about now.
    tuner_ = Tuner(margin);
    tuner_.record(uses_threads_, round.bytes, round.time);
    uses_threads_ = !uses_threads_;
    is_trial_ = has_compared_ = true;
    rounds_until_trial_ = gap_ = std::min(gap_ * gap_growth, longest_gap);
  }

  Tuner tuner_{margin};  // the threads are its challenger
  bool uses_threads_ = true;
  bool threads_lead_ = false;
  bool has_compared_ = false;
  bool is_trial_ = false;
  int gap_ = shortest_gap;
  int rounds_until_trial_ = 1;
  Round round_;
  Instant last_end_{};
};

}  // namespace plait::tcp
