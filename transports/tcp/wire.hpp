// What travels on a connection, in the byte order of the hosts, which a job's ranks share.
//
//   dialer                listener
//   Hello            ->
//                    <-   Hello, Proof
//   Proof            ->
//        Verdict, from the judge
//
// The judge of a frame connection is the lower rank, so that simultaneous dials settle on one; records follow
// in both directions. The judge of a chunk connection is the listener; the dialer then sends chunks, each a
// ChunkHeader and its bytes. Until there is a chunk connection, that stream may travel in records instead.
//
// A frame connection and its chunk connections close without loss like this:
//
//   either end            the other
//   CloseRecord      ->                  behind all else that this end sends
//                    <-   CloseRecord    likewise, perhaps at the same time
//   end of stream   <->   end of stream  from each, once it has the other's record and all its chunks
//
// Until the peer's end of stream, an end answers for what it has sent, so a loss is a failure of the rail.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <type_traits>

namespace plait::tcp {

inline constexpr std::size_t max_frame = 64 * 1024 + 128;
inline constexpr std::size_t max_chunk = std::size_t{1} << 20;
// A send costs much the same up to the kernel's largest packet, 64 KiB. This leaves room for the last frame.
inline constexpr std::size_t largest_burst = 48 << 10;

enum class Purpose : std::uint8_t { frames = 1, chunks = 2, reopening = 3 };

struct Hello {
  std::array<char, 6> magic{'P', 'l', 'a', 'i', 't', '\0'};
  std::uint16_t version = 2;
  std::int32_t from_rank = 0;
  std::int32_t to_rank = 0;
  std::uint16_t from_address = 0;  // positions in the two ranks' published lists
  std::uint16_t to_address = 0;
  std::uint16_t stream = 0;
  Purpose purpose = Purpose::frames;
  std::uint8_t from_dialer = 0;
  std::uint64_t generation = 0;  // the latest of this rail that the dialer has seen
  std::array<std::byte, 16> nonce{};
};
static_assert(std::has_unique_object_representations_v<Hello>,
              "every byte is proved, so none may be padding");

struct Verdict {
  std::uint64_t generation = 0;  // counts the rail's connections; 0 declines this one
  std::uint64_t reopens = 0;     // 1 if the rail has stayed up, and nothing was lost
};

// Values that a run of zeros or text is unlikely to hit.
enum class RecordKind : std::uint32_t {
  frame = 0xf7a3'e001,
  goodbye = 0xf7a3'e002,
  chunk_part = 0xf7a3'e003,
  close = 0xf7a3'e004
};

// Followed by `size` bytes, padded so that the next record is aligned too.
struct RecordHeader {
  RecordKind kind = RecordKind::frame;
  std::uint32_t size = 0;
};

struct CloseRecord {
  std::uint64_t chunks = 0;  // that this end has sent since the connection opened
};

constexpr std::size_t record_size(std::size_t frame_size) {
  return sizeof(RecordHeader) + ((frame_size + 7) & ~std::size_t{7});
}

}  // namespace plait::tcp
