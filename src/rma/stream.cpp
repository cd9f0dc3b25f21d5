#include "rma/stream.hpp"

#include <algorithm>

namespace plait::rma {
namespace {

constexpr std::size_t least_queue_capacity = 256;
constexpr std::size_t most_idle_capacity = 4 << 10;

}  // namespace

// Keeping room for as much again makes the cost of moving bytes constant per byte.
void ByteQueue::make_room(std::size_t size) {
  const Frame kept = bytes();
  const std::size_t capacity = 2 * kept.size() + size + least_queue_capacity;
  auto memory = std::make_unique_for_overwrite<std::byte[]>(capacity);
  copy_bytes(memory.get(), kept.data(), kept.size());
  memory_ = std::move(memory);
  capacity_ = capacity;
  begin_ = 0;
  end_ = kept.size();
}

void ByteQueue::drop(std::size_t size) {
  begin_ += size;
  if (!empty()) return;
  begin_ = end_ = 0;
  if (capacity_ > most_idle_capacity) *this = {};
}

std::size_t OutStream::largest_payload() const {
  constexpr std::size_t room_for_other_records = 2 * sizeof(AccessRecord);
  return std::clamp<std::size_t>(frame_room() - room_for_other_records, 8 << 10, 64 << 10);
}

bool OutStream::send() {
  bool has_sent = false;
  while (!queue_.empty() && !peer_.is_lost()) {
    const Frame piece = queue_.bytes().first(std::min(queue_.bytes().size(), frame_room()));
    std::byte* room = peer_.reserve(sizeof header_ + piece.size());
    if (room == nullptr) {
      hold();
      return has_sent;
    }
    copy_bytes(write_header(room, header_), piece.data(), piece.size());
    peer_.commit(sizeof header_ + piece.size());
    queue_.drop(piece.size());
    has_sent = true;
  }
  unlink();
  return has_sent;
}

void OutStream::discard() {
  queue_ = {};
  unlink();
}

}  // namespace plait::rma
