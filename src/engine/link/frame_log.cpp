#include "engine/link/frame_log.hpp"

namespace plait {
namespace {

constexpr std::size_t record_size(std::size_t frame_size) {
  return sizeof(std::size_t) + (frame_size + 7) / 8 * 8;
}

}  // namespace

std::byte* FrameLog::append(std::size_t size) {
  const std::size_t needed = record_size(size);
  if (end_ + needed > bytes_.size()) {
    // Keeping half of the room spare makes the cost of moving frames down constant per byte.
    if (oldest_ > 0) std::memmove(bytes_.data(), bytes_.data() + oldest_, end_ - oldest_);
    cursor_ -= oldest_;
    end_ -= oldest_;
    oldest_ = 0;
    if (2 * (end_ + needed) > bytes_.size()) bytes_.resize(2 * (end_ + needed));
  }
  std::byte* room = write_header(bytes_.data() + end_, size);
  end_ += needed;
  return room;
}

bool FrameLog::drop_oldest() {
  const bool was_unsent = cursor_ == oldest_;
  oldest_ = after(oldest_);
  if (was_unsent) cursor_ = oldest_;
  if (empty()) oldest_ = cursor_ = end_ = 0;
  return was_unsent;
}

Frame FrameLog::frame_at(std::size_t position) const {
  const Frame rest = Frame(bytes_).subspan(position);
  return rest.subspan(sizeof(std::size_t), read_header<std::size_t>(rest));
}

std::size_t FrameLog::after(std::size_t position) const {
  return position + record_size(frame_at(position).size());
}

}  // namespace plait
