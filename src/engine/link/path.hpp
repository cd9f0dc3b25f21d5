#pragma once

#include <atomic>
#include <cstdint>
#include <map>

#include "engine/link/lease.hpp"
#include "engine/link/rate_meter.hpp"

namespace plait {

// After a failure a path is suspect, until a probe has crossed it.
class PathHealth {
 public:
  // A rail failed that had been up since `up_since`. Returns false if that is no news.
  bool note_failure(Instant up_since, Instant now);
  // A probe has landed that was sent when `failures` gave this.
  void note_recovery(std::uint32_t failures);

  bool is_suspect() const { return failures_ != failures_recovered_from_; }
  // Whether a rail that has been up since then should try the suspect path now.
  bool is_due_for_probe(Instant up_since, Instant now) const;
  std::uint32_t failures() const { return failures_; }
  int failures_in_a_row() const { return failures_in_a_row_; }
  // From the second failure in a row, this lies after the failure.
  Instant held_down_until() const { return held_down_until_; }

 private:
  std::atomic<std::uint32_t> failures_;
  std::atomic<std::uint32_t> failures_recovered_from_;
  std::atomic<int> failures_in_a_row_;
  std::atomic<Instant> last_failure_;
  std::atomic<Instant> held_down_until_;
};

inline std::uint64_t stamp_of(Instant time) { return std::uint64_t(time.time_since_epoch().count()); }

// One way from this host to another, such as a pair of interfaces. The rails from all ranks of this host to
// all ranks of that one share it, in the HostTable. So it starts as zeros, and may change at any moment.
struct Path {
  // The least that any rail reports counts, since a busy path makes a new connection seem far.
  void note_latency(Duration reported);
  // When a chunk landed, by this host's clock, without the time for which the news of it stood in a queue.
  Instant time_of_landing(Instant sent_at, std::uint64_t peers_time, Instant now);

  PathHealth health;
  RateMeter rate;  // of the whole path, not of one rank's share
  std::atomic<Duration> latency;
  std::atomic<std::uint64_t> bytes_delivered;  // in chunks, and in frames once they are acknowledged
  std::atomic<Instant> last_chunk_landed;
  std::atomic<std::uint64_t> bytes_at_last_chunk;
  std::atomic<std::uint64_t> probe_bytes;  // those that are yet to be delivered too
  std::atomic<std::uint64_t> least_lag;    // from the peer's stamp to this host's clock, which wraps around
  Lease probing;
  std::atomic<bool> was_explained;  // a warning has said that it keeps failing
};

// The paths to one host that a rank keeps to itself, since the HostTable has no room for them.
using HostPaths = std::map<std::uint64_t, Path>;

}  // namespace plait
