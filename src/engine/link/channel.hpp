#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "base/sequence_window.hpp"
#include "engine/link/frame_log.hpp"
#include "engine/link/frames.hpp"
#include "engine/link/rail_state.hpp"

namespace plait {

// Carries frames to one peer, each once and in order, over one rail at a time. On a rail that can fail,
// frames are numbered and kept until acknowledged. A change of rail sends all kept frames again, so the peer
// never sees a gap and only has to drop duplicates.
class Channel {
 public:
  // Frames may wait here, after their sends have completed, only if a progress thread will look after them.
  Channel(const bool& frames_may_wait, LogBudget& budget)
      : frames_may_wait_(frames_may_wait), budget_(budget), log_(budget) {}

  RailState* rail() const { return rail_; }
  // Numbered and unnumbered frames cannot be ordered, so the first frame fixes the kind of rail.
  bool can_use(const RailState& rail) const;
  void use(RailState* rail);

  // Whether reserve gave the rail's own memory, which the peer reads, and not the log's.
  bool writes_in_place() const { return direct_ != nullptr; }

  // The largest frame worth sending now.
  std::size_t max_frame() const { return max_frame_; }

  // Room for one frame, or null if it has to wait. A commit of the same size must follow, and returns
  // has_work().
  std::byte* reserve(std::size_t size) {
    if (direct_ != nullptr) {
      if (std::byte* room = direct_->reserve(size)) return room;
    }
    return reserve_in_log(size);
  }
  bool commit(std::size_t size) {
    if (direct_ == nullptr) {
      send_logged();
      return has_work();
    }
    rail_->bytes_sent += size;
    if (direct_->commit(size)) held_ = true;
    return held_;
  }

  // For control frames, which never wait for room. Returns has_work().
  template <class Header>
  bool send(const Header& header, Frame payload) {
    const std::size_t size = sizeof header + payload.size();
    std::byte* room = reserve(size);
    std::ranges::copy(payload, write_header(room != nullptr ? room : append(size), header));
    return commit(size);
  }

  // Sends a frame that has no number, on any rail that can fail. Returns false if that has no room.
  bool send_aside(RailState& rail, Frame frame);

  // Whether send_logged or flush has something to do.
  bool has_work() const { return held_ || !log_.all_sent() || acknowledge_on_ != nullptr; }
  void send_logged();
  void flush();

  // Strips the Sequence from a frame off a rail that can fail. The result is empty unless it is the next
  // frame, or one that has no number.
  Frame accept(RailState& from, Frame frame);
  void rail_lost(const RailState& rail);
  // Drops all that is unsent, and the rail.
  void close();

  bool awaits_acknowledgment() const { return !log_.empty(); }
  std::size_t logged_bytes() const { return log_.bytes(); }
  // Changes whenever a frame is known to have got through, in either direction.
  std::uint64_t frames_delivered() const { return std::uint64_t(window_.oldest()) + window_.expected(); }

 private:
  std::byte* reserve_in_log(std::size_t size);
  std::byte* append(std::size_t size);
  bool send_plain(Frame frame);
  bool send_numbered(Frame frame);
  bool put(RailState& rail, Frame header, Frame body);
  void send_acknowledgment();
  void drop_acknowledged(std::uint32_t received);
  Frame reassemble(Frame fragment);

  Rail* direct_ = nullptr;  // the rail, while it cannot fail and the log is empty
  RailState* rail_ = nullptr;
  bool held_ = false;
  const bool& frames_may_wait_;
  std::size_t max_frame_ = least_max_frame;
  const RailState* used_before_ = nullptr;

  LogBudget& budget_;
  bool is_in_budget_ = false;
  FrameLog log_;
  SequenceWindow<std::uint32_t> window_;  // its next frame is the one at the log's cursor
  std::size_t fragment_offset_ = 0;

  std::size_t bytes_unacknowledged_ = 0;
  RailState* acknowledge_on_ = nullptr;
  std::vector<std::byte> fragments_;
  std::uint32_t fragments_number_ = 0;
};

}  // namespace plait
