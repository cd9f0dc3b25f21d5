// What fabric transports tell each other.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace plait::fabric {

enum class MessageKind : std::uint32_t {
  hello,  // a Hello follows
  busy,   // answers a hello, from a rank that must end its computing before the rail can return
  ping,
  pong,  // answers a ping, from a rank that is polling
  ack,   // only says what the header says; it answers a ping while the rank computes
  // The rest are numbered, and acted on in order.
  frames,         // one or more, each after its size as a FrameSize, and padded to a multiple of that
  chunk,          // a ChunkHeader follows; its bytes travel between the chunk endpoints
  chunk_address,  // of the sender's chunk endpoint
  goodbye,
};

using FrameSize = std::uint64_t;

// Lets the other end of a rail address this one. The key is new each time the rail comes up.
struct RailTicket {
  std::uint32_t index = 0;
  std::uint32_t key = 0;

  bool operator==(const RailTicket&) const = default;
};

struct MessageHeader {
  RailTicket ticket;  // the receiver's
  MessageKind kind;
  std::uint16_t number;
  std::uint16_t expected;  // the number of the first message that the sender has not yet acted on
};
static_assert(sizeof(MessageHeader) == 16);

struct PortCard {
  std::string device;
  std::string protocol;
  std::string subnet;
  std::string address;
  std::uint32_t max_message = 0;
  std::uint32_t max_chunk = 0;
  std::uint32_t latency = 0;  // this end's share, in nanoseconds
  bool host_only = false;
};

// A transport's address. Only the job's ranks see it, so the token shows that a hello comes from one of them.
struct RankCard {
  std::uint64_t token = 0;
  bool lacks_locked_memory = false;
  std::vector<PortCard> ports;
};

// Opens a rail, or ends it. It says all that the answer needs, since the rank may be computing.
struct Hello {
  std::uint64_t to_token = 0;
  std::uint64_t from_token = 0;
  std::uint32_t to_port = 0;
  std::uint32_t from_port = 0;
  std::int32_t from_rank = 0;
  std::uint32_t epoch = 0;  // rises each time the sender's end goes down
  RailTicket ticket;        // the sender's
  RailTicket echo;          // the receiver's, as far as the sender knows it
  PortCard port;
  std::string end_cause;  // if not empty, the hello only reports that the last epoch ended
};

std::string encode(const RankCard& card);
std::string encode(const Hello& hello);
// Both throw if the bytes are malformed.
RankCard decode_rank_card(std::string_view bytes);
Hello decode_hello(std::string_view bytes);

// Which port of `first` talks to which of `second`: those on the same subnet or, if there are none, in order.
using PortPairs = std::vector<std::pair<std::uint32_t, std::uint32_t>>;
PortPairs pair_ports(const RankCard& first, const RankCard& second, bool same_host);

}  // namespace plait::fabric
