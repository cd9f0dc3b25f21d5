#pragma once

#include "engine/link/rail_state.hpp"

namespace plait {

// Sends one link's probes: chunks that carry no message. They measure a rail of unknown speed, and try one
// that has failed, so that no message has to wait for either.
class RailProber {
 public:
  explicit RailProber(PeerLink& link);

  Bulk& probes() { return probes_; }
  const Bulk& probes() const { return probes_; }

  // For a rail that has no share in `waiting` bytes.
  void measure_if_worthwhile(RailState& rail, std::size_t waiting);
  // Call it when frames come or go.
  void note_traffic() {
    if (wants_comparison_ || has_suspects_) [[unlikely]]
      probe_what_is_due();
  }
  void rail_came_up(const RailState& rail);
  void probe_landed(RailState& rail);

 private:
  void probe_what_is_due();
  void compare_rails_if_busy();
  void try_suspects();
  void continue_trial(RailState& rail);
  void send_probe(RailState& rail, std::size_t size);

  PeerLink& link_;
  bool wants_comparison_ = false;
  bool has_suspects_ = false;
  bool has_compared_ = false;
  std::uint32_t probes_sent_ = 0;
  Bulk probes_;
};

}  // namespace plait
