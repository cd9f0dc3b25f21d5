#include "engine/link/frame_log.hpp"

#include <utility>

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
    const std::size_t before = bytes_.size();
    bytes_.resize(std::max(before, 2 * (end_ + needed)));
    budget_.bytes += bytes_.size() - before;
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
  if (empty() && budget_.bytes > LogBudget::limit) clear();
  return was_unsent;
}

void FrameLog::clear() noexcept {
  budget_.bytes -= std::exchange(bytes_, {}).size();
  oldest_ = cursor_ = end_ = 0;
}

Frame FrameLog::frame_at(std::size_t position) const {
  const Frame rest = Frame(bytes_).subspan(position);
  return rest.subspan(sizeof(std::size_t), read_header<std::size_t>(rest));
}

std::size_t FrameLog::after(std::size_t position) const {
  return position + record_size(frame_at(position).size());
}

}  // namespace plait
