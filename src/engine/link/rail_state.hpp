#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "base/clock.hpp"
#include "engine/address_book.hpp"
#include "engine/link/bulk.hpp"
#include "engine/link/device_load.hpp"
#include "engine/link/path.hpp"
#include "plait/transport.hpp"

namespace plait {

// A running transport, as links see it.
struct Carrier {
  bool leads_to(const AddressBook& book, int rank) const {
    return !is_broken && !book.address_of(rank, name).empty() && transport->may_reach(rank);
  }

  std::string name;
  int preference;  // its place in the list; lower is better
  Transport* transport = nullptr;
  bool is_broken = false;  // it is never called again
};

// Probes that one rail sends in a row, while it has its path's lease.
struct ProbeRun {
  bool is_on() const { return landed < count; }
  bool is_probation() const { return after_failures != 0; }
  std::size_t bytes() const { return count * size; }

  int count = 0;
  std::size_t size = 0;
  std::uint32_t after_failures = 0;  // of the path, if they are to show that it works again
  int sent = 0;
  int landed = 0;
};

// A link's record of a rail.
struct RailState {
  // Of the path, as of the last look, so that other ranks change nothing in the middle of a decision.
  struct Knowledge {
    bool is_trusted = true;  // if not, the rail carries messages only while no trusted one is up
    bool is_measured = false;
    double rate = 0;  // bytes a second; until it is measured, an estimate or 0
    Duration latency{};
  };

  bool carries_chunks() const { return rail.traits().max_chunk != 0; }
  void look_at_path();

  void note_chunk_sent(std::size_t size, Instant now);
  // Returns whether that ended a trial.
  bool note_delivery(const OutgoingChunk& chunk, std::uint64_t peers_time, Instant now);
  void forget_chunks();

  Rail& rail;
  PeerLink& link;
  const Carrier& carrier;
  Path& path;
  DeviceLoad& load;
  bool up = false;
  bool owes_goodbye = false;
  Instant up_since{};
  Knowledge known{};

  std::size_t chunk_bytes_in_flight = 0;
  OutgoingChunk* unposted_chunk = nullptr;  // the transport had no room for it
  IntrusiveList<OutgoingChunk> chunks_in_transport{};
  Instant last_delivery{};  // of a chunk, or when the rail got work after having none
  std::uint64_t path_bytes_at_last_delivery = 0;
  bool has_delivered_chunks = false;
  bool is_on_retrial = false;  // its trial goes on although the path has a rate
  RateTrial trial{};
  ProbeRun probing{};

  std::uint64_t bytes_sent = 0;
  std::uint64_t bytes_received = 0;
  int failures = 0;
};

// Null if there was no memory for it.
inline RailState* state_of(Rail& rail) { return static_cast<RailState*>(rail.engine_state); }

}  // namespace plait
