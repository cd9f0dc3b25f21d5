// What the ranks of a host know together about its paths to other hosts.
#pragma once

#include <atomic>
#include <span>

#include "base/clock.hpp"
#include "base/host_memory.hpp"
#include "base/network.hpp"

namespace plait::tcp {

// A time in memory that starts as zeros. All processes of a host read one clock.
class SharedInstant {
 public:
  Instant get() const { return Instant(Duration(ticks_.load())); }
  // Makes it at least `time`, and returns what it was.
  Instant advance_to(Instant time);
  // Moves it to `now` if it is at least `spacing` ago. One of the ranks that try at once succeeds.
  bool take_turn(Instant now, Duration spacing);
  // Returns the first free time from `now` on, and keeps the `length` after it.
  Instant book(Instant now, Duration length);

 private:
  std::atomic<Duration::rep> ticks_ = 0;
};

// Any rank may be stopped between any two stores. The worst that can do is to count one miss more or less.
struct PathRecord {
  bool is_in_doubt() const { return first_miss.get() > heard.get(); }
  bool is_dead() const { return condemned.get() > heard.get(); }
  // Notes a probe that has got no answer. The path is dead once `fatal_misses` have followed the last packet.
  void miss(Instant sent, int fatal_misses);

  std::atomic<std::uint64_t> key = 0;
  SharedInstant heard;       // a packet came
  SharedInstant used;        // a rank had data to move
  SharedInstant repaired;    // a lost packet got through on a later try
  SharedInstant last_probe;  // whoever takes the next turn sends one
  SharedInstant first_miss;
  SharedInstant condemned;
  std::atomic<int> misses = 0;  // from first_miss on
};

struct HostRecord {
  std::atomic<int> paths = 0;  // that have been heard
  SharedInstant next_idle_close;
};

class PathTable {
 public:
  explicit PathTable(int ranks);

  const HostMemory::Locator& locator() const { return memory_.locator(); }
  void join(const HostMemory::Locator& first_rank) { memory_.join(first_rank); }

  HostRecord& host() const;
  // Null if there is no room for it.
  PathRecord* record_of(const IpAddress& from, const IpAddress& to) const;

 private:
  std::span<PathRecord> records() const;

  HostMemory memory_;
};

}  // namespace plait::tcp
