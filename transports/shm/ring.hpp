// A queue of frames from one process to another.
//
// Each frame takes a slot of one cache line. A small frame lies in the slot, beside the flag that announces
// it, so it crosses between cores in one transfer. A larger one lies in the data area, at a place that both
// ends work out alike, unless a shuttle carries it. The writer looks at the reader's position only when it
// seems to be out of room.
#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <span>

#include "base/processor.hpp"

namespace plait::shm {

inline constexpr std::size_t cache_line = 64;

struct alignas(cache_line) Slot {
  std::atomic<std::uint32_t> number;  // of the frame, from 1; written last
  struct Label {
    std::uint32_t size : 31;
    std::uint32_t is_ticket : 1;  // see shuttles.hpp
  } label;
  std::byte frame[cache_line - 8];
};

// Processors fetch lines in pairs, so words with different writers are two lines apart.
struct RingControl {
  alignas(2 * cache_line) std::atomic<std::uint32_t> slots_read;
  std::atomic<std::uint32_t> data_read;
  alignas(2 * cache_line) std::atomic<bool> reader_sleeps;
  std::atomic<bool> writer_sleeps;
};

// Both numbers are powers of two.
struct RingShape {
  std::uint32_t slots;
  std::uint32_t data_bytes;

  std::size_t memory_size() const { return sizeof(RingControl) + slots * sizeof(Slot) + data_bytes; }
  // This much always fits into an empty ring, however the data area wraps.
  std::size_t max_frame() const { return data_bytes / 2; }
};

// What the two ends have in common. The memory starts out zeroed, and outlives them.
class RingEnd {
 public:
  RingEnd() = default;
  RingEnd(std::byte* memory, RingShape shape)
      : control_(reinterpret_cast<RingControl*>(memory)),
        slots_(reinterpret_cast<Slot*>(control_ + 1)),
        data_(reinterpret_cast<std::byte*>(slots_ + shape.slots)),
        shape_(shape) {}

  explicit operator bool() const { return control_ != nullptr; }
  RingControl& control() const { return *control_; }

 protected:
  Slot& slot() const { return slots_[slots_passed_ & (shape_.slots - 1)]; }
  static bool fits_in_slot(std::size_t size) { return size <= sizeof(Slot::frame); }
  static std::uint32_t in_lines(std::size_t size) { return (size + cache_line - 1) & ~(cache_line - 1); }

  // A frame never wraps: if it would, it goes to the start of the area.
  std::uint32_t data_position(std::size_t size) const {
    const std::uint32_t to_end = shape_.data_bytes - (data_passed_ & (shape_.data_bytes - 1));
    return size <= to_end ? data_passed_ : data_passed_ + to_end;
  }
  std::byte* frame_place(std::size_t size) const {
    return fits_in_slot(size) ? slot().frame : data_ + (data_position(size) & (shape_.data_bytes - 1));
  }
  void pass(std::size_t size) {
    if (!fits_in_slot(size)) data_passed_ = data_position(size) + in_lines(size);
    ++slots_passed_;
  }

  RingControl* control_ = nullptr;
  Slot* slots_ = nullptr;
  std::byte* data_ = nullptr;
  RingShape shape_{};
  std::uint32_t slots_passed_ = 0;
  std::uint32_t data_passed_ = 0;
};

class RingWriter : public RingEnd {
 public:
  using RingEnd::RingEnd;

  // Null if the ring is full, or has no memory.
  [[gnu::always_inline]] std::byte* reserve(std::size_t size) {
    if (!has_room(size)) [[unlikely]] {
      if (control_ == nullptr) return nullptr;
      look_at_reader();
      if (!has_room(size)) return nullptr;
    }
    return frame_place(size);
  }

  [[gnu::always_inline]] void commit(std::size_t size, bool is_ticket = false) {
    Slot& filled = slot();
    pass(size);
    filled.label = {std::uint32_t(size), is_ticket};
    filled.number.store(slots_passed_, std::memory_order_release);
    if (++burst_ > least_burst) claim_slot();
    if (!fits_in_slot(size) && size <= largest_claim) claim_data(size);
  }

  // The reader has answered, so the next frame may be one that it waits for.
  void end_burst() { burst_ = 0; }

 private:
  static constexpr std::size_t least_burst = 2;
  // Further ahead, the reader's own prefetcher would take the line back in time.
  static constexpr std::uint32_t slots_claimed_ahead = 4;
  static constexpr std::size_t largest_claim = 8 << 10;

  // A store waits for its line to come back from the reader's cache, and holds up all later ones. A prefetch
  // holds up nothing. Outside a burst, or for a slot that is yet to be read, it would only delay the reader.
  void claim_slot() const {
    if (slots_passed_ + slots_claimed_ahead - slots_read_ >= shape_.slots) return;
    prefetch_for_writing(&slots_[(slots_passed_ + slots_claimed_ahead) & (shape_.slots - 1)]);
  }

  // The next frame is likely as long as the last. Stores in a row wait side by side, and after a commit they
  // delay no frame.
  void claim_data(std::size_t size) {
    if (!has_room(size)) return;
    volatile std::byte* const next = frame_place(size);
    for (std::size_t offset = 0; offset < size; offset += cache_line) next[offset] = {};
  }

  void look_at_reader() {
    slots_read_ = control_->slots_read.load(std::memory_order_acquire);
    data_read_ = control_->data_read.load(std::memory_order_acquire);
  }

  bool has_room(std::size_t size) const {
    if (slots_passed_ - slots_read_ == shape_.slots) return false;
    return fits_in_slot(size) || data_position(size) + in_lines(size) - data_read_ <= shape_.data_bytes;
  }

  std::size_t burst_ = 0;  // frames since the last answer
  std::uint32_t slots_read_ = 0;
  std::uint32_t data_read_ = 0;
};

class RingReader : public RingEnd {
 public:
  using RingEnd::RingEnd;

  bool has_frame() const { return slot().number.load(std::memory_order_acquire) == slots_passed_ + 1; }

  // These two only if there is a frame.
  std::span<const std::byte> front() const { return {frame_place(slot().label.size), slot().label.size}; }
  bool front_is_ticket() const { return slot().label.is_ticket; }

  // The lines of a long frame then travel together, and not only after its header has been read.
  static void prefetch(std::span<const std::byte> frame) {
    const std::size_t end = std::min(frame.size(), largest_prefetch);
    for (std::size_t offset = cache_line; offset < end; offset += cache_line)
      __builtin_prefetch(&frame[offset]);
  }

  void pop(std::size_t size) {
    pass(size);
    control_->data_read.store(data_passed_, std::memory_order_release);
    control_->slots_read.store(slots_passed_, std::memory_order_release);
  }

 private:
  static constexpr std::size_t largest_prefetch = 512;
};

}  // namespace plait::shm
