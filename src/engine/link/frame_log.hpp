#pragma once

#include <algorithm>
#include <cstddef>
#include <cstring>
#include <utility>
#include <vector>

#include "engine/link/frames.hpp"

namespace plait {

// What the logs of one rank hold together. Few peers get large logs and rare acknowledgments, which is the
// quickest. With many, memory follows the traffic.
struct LogBudget {
  // Frames in the other direction acknowledge for free; without any, this much earns a frame of its own.
  std::size_t acknowledgment_interval = 256 << 10;
  std::size_t bytes = 0;
  std::size_t logs = 0;

  // For each peer whose frames are numbered.
  void add_log() {
    acknowledgment_interval = std::clamp<std::size_t>(limit / 2 / ++logs, 16 << 10, 256 << 10);
  }

  static constexpr std::size_t limit = 8 << 20;  // past it, a log that runs empty gives its memory back
};

// Frames in order, from the oldest that the peer may lack to the newest. A cursor marks the next to send.
class FrameLog {
 public:
  explicit FrameLog(LogBudget& budget) : budget_(budget) {}

  bool empty() const { return oldest_ == end_; }
  bool all_sent() const { return cursor_ == end_; }
  std::size_t bytes() const { return end_ - oldest_; }
  std::size_t unsent_bytes() const { return end_ - cursor_; }

  // Room for a new frame, valid until the next append.
  std::byte* append(std::size_t size) {
    const std::size_t needed = record_size(size);
    if (end_ + needed > bytes_.size()) [[unlikely]]
      make_room(needed);
    return write_header(bytes_.data() + std::exchange(end_, end_ + needed), size);
  }

  Frame next_unsent() const { return frame_at(cursor_); }
  void mark_sent() { cursor_ = after(cursor_); }
  void rewind() { cursor_ = oldest_; }
  // Returns whether the cursor was on the dropped frame.
  bool drop_oldest() {
    const bool was_unsent = cursor_ == oldest_;
    oldest_ = after(oldest_);
    if (was_unsent) cursor_ = oldest_;
    if (empty()) start_again();
    return was_unsent;
  }
  // Drops every frame, and the memory.
  void clear() noexcept;

 private:
  static constexpr std::size_t record_size(std::size_t frame_size) {
    return sizeof(std::size_t) + (frame_size + 7) / 8 * 8;
  }
  Frame frame_at(std::size_t position) const {
    std::size_t size = 0;
    std::memcpy(&size, bytes_.data() + position, sizeof size);
    return {bytes_.data() + position + sizeof size, size};
  }
  std::size_t after(std::size_t position) const { return position + record_size(frame_at(position).size()); }
  void make_room(std::size_t needed);
  void start_again();

  LogBudget& budget_;
  std::vector<std::byte> bytes_;  // each frame follows its size, and is padded to 8 bytes
  std::size_t oldest_ = 0;
  std::size_t cursor_ = 0;
  std::size_t end_ = 0;
};

}  // namespace plait
