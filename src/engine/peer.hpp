#pragma once

#include <cstdint>
#include <list>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/tuner.hpp"
#include "engine/channel.hpp"
#include "engine/outage.hpp"
#include "engine/rail_state.hpp"
#include "engine/request.hpp"

namespace plait {

// A range of a send that its receiver has asked for, or that a failed rail may have lost.
struct Outflow {
  Request* send;
  std::size_t next;
  std::size_t end;
  bool both_dense;
  std::uint32_t attempt = 0;
};

// A piece of a send, from when a rail takes it until it has landed and the transport has let go of it.
struct OutgoingChunk {
  enum class Stage : std::uint8_t { unposted, in_transport, sent };

  Outflow range;
  RailState* rail;
  Stage stage = Stage::unposted;
  bool landed = false;

  std::unique_ptr<std::byte[]> packed;  // if the data is not dense

  std::size_t size() const { return range.end - range.next; }
};

// A piece of a receive that a rail is writing.
struct IncomingChunk {
  Request* receive;  // null for filler
  ChunkHeader header;
  RailState* rail;
  std::unique_ptr<std::byte[]> packed;  // if the buffer is not dense
};

// All that a rank keeps about another. It is made on first use.
struct Peer {
  Peer(int job_rank, std::int64_t share, bool frames_may_wait)
      : credit(share), allowance(share), rank(job_rank), channel(frames_may_wait) {}

  // The small-message path reads only these.
  std::int64_t credit;        // bytes that may yet wait unmatched at the peer
  std::int64_t consumed = 0;  // credit that is owed to the peer
  std::int64_t allowance;     // all the credit that the peer has been given
  bool has_queue = false;     // sends wait in `queue`, or the peer is lost, or is this rank
  bool is_active = false;     // in the engine's list of peers with work
  int rank;
  Channel channel;

  std::list<Request*> queue;
  std::list<Outflow> outflows;
  std::list<OutgoingChunk> outgoing;
  std::list<IncomingChunk> incoming;
  // Streaming stores leave the reader a trip to memory, which only a pipeline hides. There they
  // are favoured, since their speed does not depend on how far apart the cores are.
  Tuner streaming_of_messages{0.6};
  Tuner streaming_of_pieces{1.3};
  // A byte that is read directly is copied once. One in a ring is copied twice, and only the cheaper copy,
  // out of the ring, is timed.
  Tuner direct_copy{2.5};
  bool direct_copy_denied = false;
  bool has_compared_rails = false;

  std::list<RailState> rails;
  Instant first_used{};
  std::optional<Duration> connect_time;  // from then until the first rail came up
  std::size_t transports_tried = 0;
  bool connecting = false;   // the last transport tried has not answered
  std::string failures;      // why transports could not connect
  std::string last_failure;  // of a rail
  Outage outage;
  std::string lost;  // why, once nothing is left to try
};

}  // namespace plait
