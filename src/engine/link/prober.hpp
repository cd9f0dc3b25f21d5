#pragma once

#include "engine/link/rail_state.hpp"

namespace plait {

// Sends one link's probes: chunks that carry no message. They measure a path that messages do not, and try
// one that has failed, so that no message has to wait for either. Of all the links between two hosts, one at
// a time probes a path.
class RailProber {
 public:
  explicit RailProber(PeerLink& link);

  Bulk& probes() { return probes_; }
  const Bulk& probes() const { return probes_; }

  // For a rail that has no share in `waiting` bytes of transfers, which may be none.
  void measure_if_due(RailState& rail, std::size_t waiting);
  // Of what has come from the peer, or has been acknowledged by it.
  void note_traffic(std::size_t bytes) {
    bytes_since_comparison_ += bytes;
    if (bytes_since_comparison_ >= comparison_interval) [[unlikely]]
      compare_rails();
  }
  void note_suspect() { has_suspects_ = true; }
  void try_suspects_if_any() {
    if (has_suspects_) [[unlikely]]
      try_suspects();
  }
  void probe_landed(RailState& rail);
  void stop_probing(RailState& rail);

 private:
  static constexpr std::size_t comparison_interval = 64 << 10;

  void compare_rails();
  void try_suspects();
  bool promises_much_more(const RailState& rail) const;
  bool can_afford(const ProbeRun& run, double share, std::size_t waiting) const;
  bool take_turn(RailState& rail, const ProbeRun& run);
  void send_probes(RailState& rail);

  PeerLink& link_;
  std::size_t bytes_since_comparison_ = 0;
  bool has_suspects_ = false;
  std::uint32_t probes_sent_ = 0;
  Bulk probes_;
};

}  // namespace plait
