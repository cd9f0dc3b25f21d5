// What a rank counts in its LiveProfile: a RankCounters, and then a SiteCounters for each place from which
// the program calls a function.
#pragma once

#include <span>
#include <string_view>

#include "insight/profile.hpp"

namespace plait::insight {

inline constexpr Instant not_yet = Instant::max();

struct RankCounters {
  Instant began = Clock::now();
  Instant ended = not_yet;
  Duration busy{};  // with any thread in a timed call or a wait
  Instant busy_since = not_yet;
  std::int64_t threads = 0;
};

struct SiteCounters {
  // Of the calls and waits that are being timed.
  struct Open {
    Instant since = not_yet;
    Instant late_since = not_yet;
    Duration late{};  // before that
  };

  // The function's name and the caller's code place follow.
  const char* text() const { return reinterpret_cast<const char*>(this + 1); }
  std::size_t size() const { return sizeof *this + (std::size_t(name_size + place_size) + 7) / 8 * 8; }

  std::uint64_t count = 0;
  std::uint64_t next_timed = 0;
  std::uint64_t bytes = 0;
  std::uint64_t accounted = 0;     // the calls that the times below cover
  std::uint64_t all_timed_to = 0;  // sampling begins after this call
  Times times;
  Times estimated;  // for the calls that were not timed
  Times typical;    // of a quick call, without its waits
  Open open;
  std::uint32_t number = 0;
  std::uint16_t function_number = 0;  // in RankProfile::calls
  std::uint16_t name_size = 0;
  std::uint16_t place_size = 0;
  bool only_receives = false;
};

// Sets the profile's run time, overlap, calls and sites, as they are at `now`. Returns the factor by which it
// has scaled the estimates.
double read_counters(std::span<const char> counters, Instant now, RankProfile& profile);

}  // namespace plait::insight
