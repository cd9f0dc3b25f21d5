#pragma once

#include <cstddef>
#include <vector>

#include "engine/link/frames.hpp"

namespace plait {

// Frames in order, from the oldest that the peer may lack to the newest. A cursor marks the next to send.
class FrameLog {
 public:
  bool empty() const { return oldest_ == end_; }
  bool all_sent() const { return cursor_ == end_; }
  std::size_t bytes() const { return end_ - oldest_; }
  std::size_t unsent_bytes() const { return end_ - cursor_; }

  // Room for a new frame, valid until the next append.
  std::byte* append(std::size_t size);

  Frame next_unsent() const { return frame_at(cursor_); }
  void mark_sent() { cursor_ = after(cursor_); }
  void rewind() { cursor_ = oldest_; }
  // Returns whether the cursor was on the dropped frame.
  bool drop_oldest();

 private:
  Frame frame_at(std::size_t position) const;
  std::size_t after(std::size_t position) const;

  std::vector<std::byte> bytes_;  // each frame follows its size, and is padded to 8 bytes
  std::size_t oldest_ = 0;
  std::size_t cursor_ = 0;
  std::size_t end_ = 0;
};

}  // namespace plait
