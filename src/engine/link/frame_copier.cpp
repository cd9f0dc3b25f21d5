#include "engine/link/frame_copier.hpp"

#include <array>

#include "base/streaming_copy.hpp"

namespace plait {
namespace {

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

// Odd, lest the timings always fall on the same piece of a repeated message.
template <class Copy>
void FrameCopier::time_now_and_then(Tuner& tuner, bool by_challenger, std::size_t bytes, const Copy& copy) {
  constexpr unsigned copies_per_timing = 5;
  const bool is_trial = by_challenger != tuner.challenger_leads();
  if (!is_trial && ++copies_ % copies_per_timing != 0) return copy();
  const Instant start = job_.now();
  copy();
  tuner.record(by_challenger, bytes, job_.now() - start);
}

void FrameCopier::fill(std::span<std::byte> room, const Buffer& data, std::size_t offset, bool is_in_place) {
  if (room.size() < least_timed_copy || !is_in_place) return pack(data, offset, room);
  Tuner& tuner = streaming_[data.is_dense()];
  const bool streams = tuner.is_challengers_turn(room.size());
  time_now_and_then(tuner, streams, room.size(),
                    [&] { pack_by_lines(data, offset, room, streams ? streaming_copy : cached_copy); });
}

void FrameCopier::empty(Frame payload, const Buffer& buffer, std::size_t offset) {
  if (payload.size() < least_timed_copy || !buffer.is_dense()) return unpack(payload, buffer, offset);
  const auto copy = buffer.bytes >= least_long_message ? streaming_copy : cached_copy;
  time_now_and_then(direct_copy(buffer.bytes), false, payload.size(),
                    [&] { copy(buffer.base + offset, payload.data(), payload.size()); });
}

}  // namespace plait
