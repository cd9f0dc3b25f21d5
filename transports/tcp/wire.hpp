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
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <type_traits>

namespace plait::tcp {

inline constexpr std::size_t max_frame = 64 * 1024 + 128;
inline constexpr std::size_t max_chunk = std::size_t{1} << 20;

enum class Purpose : std::uint8_t { frames = 1, chunks = 2 };

struct Hello {
  std::array<char, 6> magic{'P', 'l', 'a', 'i', 't', '\0'};
  std::uint16_t version = 1;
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
  std::uint64_t generation = 0;  // counts the times that the rail has come up; 0 declines the connection
};

// Values that a run of zeros or text is unlikely to hit.
enum class RecordKind : std::uint32_t {
  frame = 0xf7a3'e001,
  goodbye = 0xf7a3'e002,
  chunk_part = 0xf7a3'e003
};

// Followed by `size` bytes, padded so that the next record is aligned too.
struct RecordHeader {
  RecordKind kind = RecordKind::frame;
  std::uint32_t size = 0;
};

constexpr std::size_t record_size(std::size_t frame_size) {
  return sizeof(RecordHeader) + ((frame_size + 7) & ~std::size_t{7});
}

}  // namespace plait::tcp
