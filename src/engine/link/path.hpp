#pragma once

#include <map>
#include <string>

#include "base/backoff.hpp"
#include "engine/link/rate_meter.hpp"

namespace plait {

// One way from this host to another, such as a pair of interfaces. The rails to all ranks of that host share
// what is known of it.
class Path {
 public:
  // As some rail last measured it.
  RateMeter rate;

  // A rail failed that had been up since `up_since`. From the second failure in a row, the path is held down.
  void note_failure(Instant up_since, Instant now);
  int failures_in_a_row() const { return failures_in_a_row_; }
  Instant held_down_until() const { return held_down_until_; }

  bool was_explained = false;  // a warning has said that it keeps failing

 private:
  int failures_in_a_row_ = 0;
  Instant last_failure_{};
  Instant held_down_until_{};
  Backoff hold_down_{std::chrono::seconds(2), std::chrono::minutes(10)};
};

// To one host, by the names of the transport and the rail.
using HostPaths = std::map<std::pair<std::string, std::string>, Path>;

}  // namespace plait
