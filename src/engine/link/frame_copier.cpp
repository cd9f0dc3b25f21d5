#include "engine/link/frame_copier.hpp"

#include <algorithm>
#include <array>
#include <functional>

#include "base/streaming_copy.hpp"

namespace plait {
namespace {

constexpr std::size_t bytes_before_ring_is_tried = 8 << 20;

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

std::span<std::byte> common_part(std::span<std::byte> left, std::span<std::byte> right) {
  std::byte* const begin = std::max(left.data(), right.data(), std::less());
  std::byte* const end = std::min(left.data() + left.size(), right.data() + right.size(), std::less());
  return std::less()(begin, end) ? std::span(begin, end) : std::span<std::byte>();
}

}  // namespace

// A byte in a ring is copied twice, and only the cheaper copy is timed. A ring's first round also pays for
// its pages, which a few messages would never win back. Streaming stores leave the reader a trip to memory.
FrameCopier::FrameCopier(const Job& job)
    : job_(job), direct_copy_(2.1, bytes_before_ring_is_tried), streaming_{Tuner(0.7), Tuner(0.7)} {}

template <class Copy>
void FrameCopier::time(Tuner& tuner, bool by_challenger, std::size_t bytes, const Copy& copy) const {
  const Instant start = job_.now();
  copy();
  tuner.record(by_challenger, bytes, job_.now() - start);
}

// Odd, lest the timings always fall on the same piece of a repeated message.
bool FrameCopier::is_timing_due() {
  constexpr unsigned copies_per_timing = 5;
  return ++copies_ % copies_per_timing == 0;
}

void FrameCopier::fill(std::span<std::byte> room, const Buffer& data, std::size_t offset, bool is_in_place) {
  if (room.size() < least_timed_copy || !is_in_place) return pack(data, offset, room);
  Tuner& tuner = streaming_[data.is_dense()];
  const auto write = [&](bool streams, std::span<std::byte> part) {
    pack_by_lines(data, offset + (part.data() - room.data()), part, streams ? streaming_copy : cached_copy);
  };
  const bool streams = tuner.challenger_leads();
  if (const std::span<std::byte> primed = common_part(room, primed_);
      streams && primed.size() >= least_timed_copy / 2) {
    primed_ = {};
    write(true, {room.data(), primed.data()});
    time(tuner, false, primed.size(), [&] { write(false, primed); });
    return write(true, room.subspan(primed.data() - room.data() + primed.size()));
  }
  const bool is_trial = tuner.is_trial_due(room.size());
  if (is_trial && streams) {
    primed_ = room.first(least_timed_copy);
    write(false, primed_);
    return write(true, room.subspan(primed_.size()));
  }
  if (!is_trial && !is_timing_due()) return write(streams, room);
  time(tuner, streams || is_trial, room.size(), [&] { write(streams || is_trial, room); });
}

void FrameCopier::empty(Frame payload, const Buffer& buffer, std::size_t offset) {
  if (payload.size() < least_timed_copy || !buffer.is_dense()) return unpack(payload, buffer, offset);
  const auto read = [&] {
    (buffer.bytes >= least_long_message ? streaming_copy : cached_copy)(buffer.base + offset, payload.data(),
                                                                        payload.size());
  };
  if (!prefers_direct_copy() && !is_timing_due()) return read();
  time(direct_copy_, false, payload.size(), read);
}

}  // namespace plait
