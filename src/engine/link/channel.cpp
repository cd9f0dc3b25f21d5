#include "engine/link/channel.hpp"

#include <algorithm>
#include <utility>

#include "base/small_copy.hpp"

namespace plait {
namespace {

// Small frames wait in the log, so that their sends complete; large ones would only be copied once more.
constexpr std::size_t largest_waiting_frame = 1024;
constexpr std::size_t most_waiting_bytes = 64 << 10;

}  // namespace

bool Channel::can_use(const RailState& rail) const {
  const RailState* used = rail_ != nullptr && rail_->bytes_sent != 0 ? rail_ : used_before_;
  return used == nullptr || used->rail.traits().can_fail == rail.rail.traits().can_fail;
}

void Channel::use(RailState* rail) {
  if (rail_ != nullptr && rail_->up) flush();
  if (rail_ != nullptr && rail_->bytes_sent != 0) used_before_ = rail_;
  held_ = false;
  rail_ = rail;
  direct_ = nullptr;
  log_.rewind();
  window_.rewind_to(window_.oldest());
  fragment_offset_ = 0;
  if (rail == nullptr) return;
  const RailTraits& traits = rail->rail.traits();
  if (traits.can_fail && !std::exchange(is_in_budget_, true)) budget_.add_log();
  max_frame_ = traits.max_frame - (traits.can_fail ? sizeof(Sequence) : 0);
  send_logged();
}

std::byte* Channel::reserve_in_log(std::size_t size) {
  const bool leaves_at_once = rail_ != nullptr && rail_->rail.traits().can_fail && log_.all_sent();
  const bool may_wait =
      frames_may_wait_ && size <= largest_waiting_frame && log_.unsent_bytes() < most_waiting_bytes;
  return leaves_at_once || may_wait ? append(size) : nullptr;
}

std::byte* Channel::append(std::size_t size) {
  std::byte* room = log_.append(size);
  direct_ = nullptr;
  return room;
}

[[gnu::flatten]] void Channel::send_logged() {
  if (rail_ != nullptr) {
    const bool numbered = rail_->rail.traits().can_fail;
    while (!log_.all_sent()) {
      if (!(numbered ? send_numbered(log_.next_unsent()) : send_plain(log_.next_unsent()))) break;
    }
    if (!numbered && log_.empty()) direct_ = &rail_->rail;
  }
  if (acknowledge_on_ != nullptr) send_acknowledgment();
}

void Channel::flush() {
  if (std::exchange(held_, false)) rail_->rail.flush();
}

bool Channel::send_plain(Frame frame) {
  if (!put(*rail_, {}, frame)) return false;
  log_.drop_oldest();
  return true;
}

bool Channel::send_numbered(Frame frame) {
  const Sequence sequence{window_.next(), window_.expected()};
  if (frame.size() <= max_frame_) {
    if (!put(*rail_, bytes_of(sequence), frame)) return false;
  } else {
    // The frame was made for a rail with larger frames, which has failed since.
    while (fragment_offset_ < frame.size()) {
      const std::pair header{sequence, FragmentFrame{.whole_size = frame.size(), .offset = fragment_offset_}};
      const std::size_t size = std::min(frame.size() - fragment_offset_, max_frame_ - sizeof(FragmentFrame));
      if (!put(*rail_, bytes_of(header), frame.subspan(fragment_offset_, size))) return false;
      fragment_offset_ += size;
    }
    fragment_offset_ = 0;
  }
  log_.mark_sent();
  window_.mark_sent();
  bytes_unacknowledged_ = 0;
  return true;
}

bool Channel::put(RailState& rail, Frame header, Frame body) {
  const std::size_t size = header.size() + body.size();
  std::byte* room = rail.rail.reserve(size);
  if (room == nullptr) return false;
  copy_bytes(std::copy(header.begin(), header.end(), room), body.data(), body.size());
  rail.bytes_sent += size;
  if (!rail.rail.commit(size)) return true;
  if (&rail == rail_) {
    held_ = true;
  } else {
    rail.rail.flush();
  }
  return true;
}

bool Channel::send_aside(RailState& rail, Frame frame) {
  return put(rail, bytes_of(Sequence{0, window_.expected()}), frame);
}

void Channel::send_acknowledgment() {
  if (!send_aside(*acknowledge_on_, bytes_of(AcknowledgmentFrame{}))) return;
  acknowledge_on_ = nullptr;
  bytes_unacknowledged_ = 0;
}

Frame Channel::accept(RailState& from, Frame frame) {
  const auto sequence = read_header<Sequence>(frame);
  frame = frame.subspan(sizeof sequence);
  const auto type = read_header<FrameType>(frame);
  if (type == frame_type_of<GoodbyeFrame>) return frame;
  drop_acknowledged(sequence.received);
  if (type == frame_type_of<AcknowledgmentFrame>) return {};
  if (type == frame_type_of<ProbeLandedFrame>) return frame;

  bytes_unacknowledged_ += frame.size();
  if (bytes_unacknowledged_ >= budget_.acknowledgment_interval) acknowledge_on_ = &from;
  const auto ahead = window_.ahead_of_expected(sequence.number);
  if (ahead < 0) return {};
  if (ahead > 0)
    fail(ErrorClass::intern, "frame {} came when {} was due", sequence.number, window_.expected());
  if (type == frame_type_of<FragmentFrame>) frame = reassemble(frame);
  if (!frame.empty()) window_.mark_received();
  return frame;
}

void Channel::drop_acknowledged(std::uint32_t received) {
  for (auto frames = window_.acknowledge(received); frames > 0; --frames) {
    if (log_.empty()) fail(ErrorClass::intern, "frame {} was acknowledged but never sent", received - frames);
    if (log_.drop_oldest()) fragment_offset_ = 0;
  }
}

Frame Channel::reassemble(Frame fragment) {
  const auto header = read_header<FragmentFrame>(fragment);
  const Frame piece = fragment.subspan(sizeof header);
  if (fragments_number_ != window_.expected()) fragments_.clear();
  fragments_number_ = window_.expected();
  // Two rails may each bring a copy, cut in different places.
  const std::size_t have = fragments_.size();
  if (header.offset > have) fail(ErrorClass::intern, "a fragment of frame {} is missing", window_.expected());
  if (header.offset + piece.size() > have) {
    fragments_.insert(fragments_.end(), piece.begin() + std::ptrdiff_t(have - header.offset), piece.end());
  }
  return fragments_.size() == header.whole_size ? Frame(fragments_) : Frame();
}

void Channel::rail_lost(const RailState& rail) {
  if (acknowledge_on_ == &rail) acknowledge_on_ = nullptr;
}

void Channel::close() {
  direct_ = nullptr;
  rail_ = acknowledge_on_ = nullptr;
  held_ = false;
  log_.clear();
  if (std::exchange(is_in_budget_, false)) --budget_.logs;
}

}  // namespace plait
