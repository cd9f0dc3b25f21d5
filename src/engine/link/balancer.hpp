#pragma once

#include "engine/link/rail_state.hpp"

namespace plait {

// Finds one link's place among the busy links of its host, so that each device carries a number of them in
// proportion to its rate. Each host balances what it sends. A link that is alone, or whose messages are few
// and tiny, has no place, and takes its quickest rail.
class RailBalancer {
 public:
  explicit RailBalancer(PeerLink& link) : link_(link) {}

  // The rail that the link was given, or null.
  RailState* rail() const { return is_placed_ ? counted_on_ : nullptr; }
  // Whether no other busy link uses this one's devices.
  bool is_alone() const;

  // Call these before the frame or the transfer's first chunk leaves. They may change the rail for frames.
  void note_frame(std::size_t size);
  void note_transfer(std::size_t size) { note_load(size, 0); }
  void leave();

 private:
  struct Choice {
    RailState* rail = nullptr;
    bool is_forced = false;  // the present rail is unfit
  };

  void note_load(std::size_t size, std::size_t unsent);
  void review(std::size_t unsent);
  Choice choose() const;
  bool is_near(const RailState& rail) const;
  int others_on(const RailState& rail) const;
  bool is_counted_in(std::uint32_t round) const { return counted_on_ != nullptr && round - round_ < 2; }
  void count_on(RailState& rail);

  PeerLink& link_;
  RailState* counted_on_ = nullptr;  // in its DeviceLoad, for round_ and the next
  std::uint32_t round_ = 0;
  bool is_placed_ = false;
  std::uint16_t light_frames_in_a_row_ = 0;
  std::size_t unreviewed_bytes_ = 0;
  std::size_t bytes_in_round_ = 0;
  double message_size_ = 0;  // lately
  // A change of rail sends the unacknowledged frames again. The link earns that with its traffic.
  std::int64_t resend_allowance_ = 64 << 10;
};

}  // namespace plait
