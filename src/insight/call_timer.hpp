#pragma once

#include <array>
#include <map>
#include <thread>

#include "collectives/selection.hpp"
#include "insight/profile.hpp"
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
  CallTimer(const Engine& engine, const coll::Usage& usage, const WaitReader& reader, bool many_threads,
            std::optional<std::size_t> most_events, bool& is_timing);

  [[gnu::always_inline]] void begin(const char* function, std::size_t bytes, int peer, int tag) {
    Row& row = rows_[slot_of(function)];
    if (row.function == function) [[likely]]
      return count(row, bytes, peer, tag);
    begin_rare(function, bytes, peer, tag, false);
  }
  // The same, also for MPI_PACKED, and for a function whose row is not in its slot.
  void begin_rare(const char* function, std::size_t bytes, int peer, int tag, bool is_packed);
  void end();
  bool is_timing() const { return is_timing_; }

  // For the call that has begun last.
  void add_bytes(std::size_t bytes);

  void wait_began(Token token, Instant now);
  void still_waiting(Token token, Instant now, bool moved);
  void wait_ended(Token token, Instant now);
  void polled_in_vain(Token token);

  // Fills in the times, the calls, the waits and the events.
  void finish(RankProfile& profile);

 private:
  static constexpr std::size_t heavy_bytes = 8 << 10;
  static constexpr int slot_bits = 10;  // MPI has fewer functions than that

  struct Row {
    const char* function = nullptr;
    std::uint64_t count = 0;
    std::uint64_t next_timed = 0;
    std::uint64_t bytes = 0;
    std::uint64_t accounted = 0;     // the calls that the times below cover
    std::uint64_t all_timed_to = 0;  // sampling begins after this call
    Times times;
    Times estimated;  // for the calls that were not timed
    Times typical;    // of a quick call, without its waits
    std::uint16_t number = 0;
    bool only_receives = false;
  };
  struct OpenCall {
    Row* row;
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
    Instant began;
    Instant idle_since;
    Instant idle_until;
    bool has_looked = false;  // at what it waits for, since anything last moved
    std::optional<std::vector<int>> late_peers;
    Duration late{};
    Duration briefly_late{};
  };

  static std::size_t slot_of(const char* function) {
    return (reinterpret_cast<std::uintptr_t>(function) * 0x9e3779b97f4a7c15) >> (64 - slot_bits);
  }
  [[gnu::always_inline]] void count(Row& row, std::size_t bytes, int peer, int tag) {
    current_ = &row;
    row.bytes += bytes;
    if (++row.count >= row.next_timed || is_heavy(bytes) || is_timing_) [[unlikely]]
      open(bytes, peer, tag);
  }
  // A call without data of its own may complete large requests.
  bool is_heavy(std::size_t bytes) const {
    return bytes == 0 ? engine_.has_background_work() : bytes >= heavy_bytes;
  }
  Row& row_of(const char* function);
  void open(std::size_t bytes, int peer, int tag);
  OpenCall* own_call();
  OpenWait* wait_of(Token token);
  void end_idleness(OpenWait& wait);
  double trust_in_estimates(Duration run_time) const;
  void account_for_untimed(Row& row, std::uint64_t calls);
  void split_off_setup(Times& times, Duration briefly_late, Instant began, Instant ended);
  void record(const OpenCall& call);

  Row* current_ = nullptr;
  const Engine& engine_;
  bool& is_timing_;
  std::uint64_t packed_bytes_ = 0;
  const coll::Usage& usage_;
  const WaitReader& reader_;
  const bool many_threads_;
  const Instant began_ = Clock::now();
  const Duration epoch_time_ = std::chrono::system_clock::now().time_since_epoch();
  Duration clock_cost_ = Duration::max();

  std::array<Row, 1 << slot_bits> rows_{};
  std::vector<Row*> used_rows_;  // by number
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
