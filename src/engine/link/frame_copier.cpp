#include "engine/link/frame_copier.hpp"

#include <array>

#include "base/streaming_copy.hpp"

namespace plait {
namespace {

// A smaller message is worth having in the cache when it has arrived.
constexpr std::size_t least_streamed_receive = 2 << 20;

// Packing makes small stores, each of which would wait for its line to come back from the reader.
template <class Copy>
void pack_by_lines(const Buffer& data, std::size_t offset, std::span<std::byte> room, Copy copy_lines) {
  if (data.is_dense()) return (void)copy_lines(room.data(), data.base + offset, room.size());
  alignas(64) std::array<std::byte, 16 << 10> scratch;
  for (std::size_t done = 0; done < room.size(); done += scratch.size()) {
    const std::size_t size = std::min(scratch.size(), room.size() - done);
    pack(data, offset + done, {scratch.data(), size});
    copy_lines(room.data() + done, scratch.data(), size);
  }
}

}  // namespace

void FrameCopier::fill(std::span<std::byte> room, const Buffer& data, std::size_t offset, bool is_in_place) {
  if (room.size() < least_timed_copy || !is_in_place) return pack(data, offset, room);
  Tuner& tuner = data.bytes == room.size() ? streaming_of_messages_ : streaming_of_pieces_;
  const bool streams = tuner.is_challengers_turn(room.size());
  const Instant start = job_.now();
  if (streams) {
    pack_by_lines(data, offset, room, streaming_copy);
  } else {
    pack_by_lines(data, offset, room, std::memcpy);
  }
  tuner.record(streams, room.size(), job_.now() - start);
}

void FrameCopier::empty(Frame payload, const Buffer& buffer, std::size_t offset) {
  if (payload.size() < least_timed_copy || !buffer.is_dense()) return unpack(payload, buffer, offset);
  const Instant start = job_.now();
  if (buffer.bytes >= least_streamed_receive) {
    streaming_copy(buffer.base + offset, payload.data(), payload.size());
  } else {
    std::memcpy(buffer.base + offset, payload.data(), payload.size());
  }
  direct_copy.record(false, payload.size(), job_.now() - start);
}

}  // namespace plait
