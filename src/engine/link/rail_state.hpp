#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "base/clock.hpp"
#include "engine/address_book.hpp"
#include "engine/link/bulk.hpp"
#include "engine/link/path.hpp"
#include "engine/link/rate_meter.hpp"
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

// A link's record of a rail.
struct RailState {
  enum class Standing : std::uint8_t {
    trusted,
    suspect,       // it has failed, and carries messages only if no trusted rail is up
    on_probation,  // the same, until the probe that is under way lands
  };

  bool is_trusted() const { return standing == Standing::trusted; }
  bool carries_chunks() const { return rail.traits().max_chunk != 0; }

  Rail& rail;
  PeerLink& link;
  const Carrier& carrier;
  Path& path;
  bool up = false;
  bool owes_goodbye = false;
  Standing standing = Standing::trusted;
  Instant up_since{};

  std::size_t chunk_bytes_in_flight = 0;
  OutgoingChunk* unposted_chunk = nullptr;  // the transport had no room for it
  IntrusiveList<OutgoingChunk> chunks_in_transport{};
  RateMeter rate;
  Instant last_delivery{};  // of a chunk, or when the rail got work after having none
  Duration last_chunk_time{};
  std::uint64_t traffic_at_last_chunk = 0;  // what all rails to the peer had sent by then

  std::uint64_t bytes_sent = 0;
  std::uint64_t bytes_received = 0;
  int failures = 0;
};

// Null if there was no memory for it.
inline RailState* state_of(Rail& rail) { return static_cast<RailState*>(rail.engine_state); }

}  // namespace plait
