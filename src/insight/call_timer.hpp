#pragma once

#include <functional>
#include <map>
#include <thread>

#include "collectives/selection.hpp"
#include "insight/call_sites.hpp"
#include "insight/waits.hpp"

namespace plait::insight {

// Counts every call of one rank, and accounts for its time. Use it with the engine held.
//
// Reading the clock twice costs as much as sending a small message. So of the quick calls only a sample is
// timed, and stands for the others. Waits are timed apart from that, as the driver tells of them.
class CallTimer {
 public:
  using Token = CallInspector::Token;

  // `is_timing` says whether calls must go past end(). The timeline gets the first `most_events` calls.
  // `at_leisure` is called after each timed call, and during waits.
  CallTimer(const Engine& engine, const coll::Usage& usage, const WaitReader& reader, bool many_threads,
            std::optional<std::size_t> most_events, bool& is_timing, LiveProfile& memory,
            std::function<void(Instant)> at_leisure);

  [[gnu::always_inline]] void begin(const char* function, CallSites::StackPointer stack, std::size_t bytes,
                                    int peer, int tag) {
    if (SiteCounters* site = sites_.find_quickly(function, stack)) [[likely]]
      return count(*site, bytes, peer, tag);
    begin_rare(function, stack, bytes, peer, tag, false);
  }
  // The same, also for MPI_PACKED, and for a site that takes a search.
  void begin_rare(const char* function, CallSites::StackPointer stack, std::size_t bytes, int peer, int tag,
                  bool is_packed);
  void end();
  bool is_timing() const { return is_timing_; }

  // For the call that has begun last.
  void add_bytes(std::size_t bytes);

  void wait_began(Token token, Instant now);
  void still_waiting(Token token, Instant now, bool moved);
  void wait_ended(Token token, Instant now);
  void polled_in_vain(Token token);

  // Fills in the times, the calls and the waits so far.
  void read(RankProfile& profile);
  // The same for good, with the events.
  void finish(RankProfile& profile);

 private:
  static constexpr std::size_t heavy_bytes = 8 << 10;

  struct OpenCall {
    SiteCounters* site;
    std::thread::id thread;
    Event event;
    bool is_heavy;
    bool was_in_vain = false;
    Duration in_waits{};
    Duration briefly_late{};  // which may be the round trips of a set-up
    Instant began;
  };
  struct OpenWait {
    Token token;
    SiteCounters* site;
    Instant began;
    Instant idle_since;
    Instant idle_until;
    bool has_looked = false;  // at what it waits for, since anything last moved
    std::optional<std::vector<int>> late_peers;
    Duration late{};
    Duration briefly_late{};
  };

  [[gnu::always_inline]] void count(SiteCounters& site, std::size_t bytes, int peer, int tag) {
    current_ = &site;
    latest_site_ = site.number;
    site.bytes += bytes;
    if (++site.count >= site.next_timed || is_heavy(bytes) || is_timing_) [[unlikely]]
      open(bytes, peer, tag);
  }
  // A call without data of its own may complete large requests.
  bool is_heavy(std::size_t bytes) const {
    return bytes == 0 ? engine_.has_background_work() : bytes >= heavy_bytes;
  }
  void open(std::size_t bytes, int peer, int tag);
  OpenCall* own_call();
  OpenWait* wait_of(Token token);
  void end_idleness(OpenWait& wait);
  SiteCounters& site_of_wait(const char* function);
  void publish_open_times(SiteCounters& site, Instant now);
  void account_for_untimed(SiteCounters& site, std::uint64_t calls);
  void split_off_setup(Times& times, Duration briefly_late, Instant began, Instant ended);
  void record(const OpenCall& call);

  // Of the calling thread. Others may begin calls before its wait is heard of.
  [[gnu::tls_model("initial-exec")]] static constinit inline thread_local std::uint32_t latest_site_ = 0;

  SiteCounters* current_ = nullptr;
  const Engine& engine_;
  bool& is_timing_;
  std::uint64_t packed_bytes_ = 0;
  const coll::Usage& usage_;
  const WaitReader& reader_;
  const bool many_threads_;
  const std::function<void(Instant)> at_leisure_;
  const Duration epoch_time_ = std::chrono::system_clock::now().time_since_epoch();
  Duration clock_cost_ = Duration::max();

  CallSites sites_;
  std::vector<OpenCall> calls_;
  std::vector<OpenWait> waits_;
  std::map<int, Duration> waited_for_;
  std::map<int, Duration> estimated_waits_;
  Duration look_cost_{};
  Instant next_look_at_test_{};
  std::optional<std::vector<int>> late_for_tests_;

  Duration setup_seen_{};
  std::uint64_t peers_seen_ = 0;
  std::vector<int> connecting_;

  std::optional<std::size_t> room_for_events_;  // empty without a timeline, and once a call was left out
  bool has_dropped_events_ = false;
  bool last_event_was_in_vain_ = false;
  std::vector<Event> events_;
  std::map<std::thread::id, std::uint16_t> thread_numbers_;
};

}  // namespace plait::insight
