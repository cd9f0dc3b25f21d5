#include "engine/link/frame_log.hpp"

#include <utility>

namespace plait {

// Keeping half of the room spare makes the cost of moving frames down constant per byte.
void FrameLog::make_room(std::size_t needed) {
  if (oldest_ > 0) std::memmove(bytes_.data(), bytes_.data() + oldest_, end_ - oldest_);
  cursor_ -= oldest_;
  end_ -= oldest_;
  oldest_ = 0;
  const std::size_t before = bytes_.size();
  bytes_.resize(std::max(before, 2 * (end_ + needed)));
  budget_.bytes += bytes_.size() - before;
}

void FrameLog::start_again() {
  oldest_ = cursor_ = end_ = 0;
  if (budget_.bytes > LogBudget::limit) clear();
}

void FrameLog::clear() noexcept {
  budget_.bytes -= std::exchange(bytes_, {}).size();
  oldest_ = cursor_ = end_ = 0;
}

}  // namespace plait
