// What each rank has measured, and the screen that is made from all of it.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <tuple>
#include <vector>

#include "base/clock.hpp"
#include "io/usage.hpp"

namespace plait::insight {

struct Times {
  Duration all{};
  Duration late{};   // the part spent waiting for a peer that had not come
  Duration setup{};  // the part spent on connections and shared regions, on their first use

  Duration transfer() const { return all - late - setup; }
  Times& operator+=(const Times& more) {
    return *this = {all + more.all, late + more.late, setup + more.setup};
  }
};

struct CallUse {
  CallUse& operator+=(const CallUse& more);

  std::string name;
  std::uint64_t count = 0;
  std::uint64_t bytes = 0;
  Times times;
  std::string site;  // the caller's code place, or later its name; empty for all callers
};

// Leaves them in the order of their times.
void keep_costliest(std::vector<CallUse>& uses, std::size_t most);

struct PeerWait {
  int peer = 0;  // negative: any source
  Duration time{};
};

struct AlgorithmUse {
  std::string collective;
  std::string algorithm;
  std::uint64_t runs = 0;
};

// All rails of one transport and device.
struct RailUse {
  std::string name;
  std::uint64_t bytes = 0;      // sent
  std::uint64_t offered = 0;    // sent to the same peers, over any rail
  double bytes_per_second = 0;  // while it carried large messages; 0 if it had too few
  int failures = 0;
};

struct FileUse {
  std::string path;
  io::Usage usage;
};

// One call of the timeline, or a run of tests in vain.
struct Event {
  Duration start{};  // from RankProfile::epoch_time
  Times times;
  std::uint64_t bytes = 0;
  std::int32_t peer = -1;
  std::int32_t tag = -1;
  std::uint32_t repeats = 1;
  std::uint16_t call = 0;  // in RankProfile::calls
  std::uint16_t thread = 0;
};

struct RankProfile {
  Duration outside_mpi() const;

  int rank = 0;
  std::string host;
  Duration epoch_time{};  // by the host's calendar clock, at the end of MPI_Init
  Duration run_time{};    // from then to MPI_Finalize
  Duration overlap{};     // what the calls' times count more than once, since threads were in MPI together
  std::vector<CallUse> calls;
  std::vector<CallUse> sites;  // the costliest
  std::vector<PeerWait> waits;
  std::vector<AlgorithmUse> algorithms;
  std::vector<RailUse> rails;
  std::vector<FileUse> files;
  std::uint64_t packed_bytes = 0;
  std::uint64_t deepest_unexpected = 0;
  bool is_crowded = false;
  Duration without_core{};  // ready to run, while something else had the core
  std::vector<Event> events;
  bool has_dropped_events = false;
};

inline auto members(CallUse& m) { return std::tie(m.name, m.count, m.bytes, m.times, m.site); }
inline auto members(AlgorithmUse& m) { return std::tie(m.collective, m.algorithm, m.runs); }
inline auto members(RailUse& m) {
  return std::tie(m.name, m.bytes, m.offered, m.bytes_per_second, m.failures);
}
inline auto members(FileUse& m) { return std::tie(m.path, m.usage); }
inline auto members(RankProfile& m) {
  return std::tie(m.rank, m.host, m.epoch_time, m.run_time, m.overlap, m.calls, m.sites, m.waits,
                  m.algorithms, m.rails, m.files, m.packed_bytes, m.deepest_unexpected, m.is_crowded,
                  m.without_core, m.events, m.has_dropped_events);
}

// In rank order, and not empty.
using JobProfile = std::span<const RankProfile>;

// Ranks that end early wait for the last one in MPI_Finalize, after their profiles have left. Adds that time.
void add_waits_in_finalize(std::span<RankProfile> job);

// Replaces each site's code place by its name. `name_all` is called once, if there are any.
void name_sites(std::span<RankProfile> job,
                const std::function<std::vector<std::string>(std::vector<std::string>)>& name_all);

// Summed over the ranks. A rate is the mean of those that have one.
std::vector<RailUse> rail_totals(JobProfile job);

// The screen, in lines that end in a newline.
std::string format_profile(JobProfile job);

}  // namespace plait::insight
