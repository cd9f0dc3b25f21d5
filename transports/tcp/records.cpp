#include "transports/tcp/records.hpp"

#include <algorithm>
#include <utility>

namespace plait::tcp {
namespace {

// Small frames still share a system call.
constexpr std::size_t least_queue_without_block = 8 << 10;

RecordDecoder::Found kind_of(const RecordHeader& header) {
  using enum RecordDecoder::Found;
  if (header.size > max_frame) return garbage;
  switch (header.kind) {
    case RecordKind::frame:
      return frame;
    case RecordKind::chunk_part:
      return chunk_part;
    case RecordKind::close:
      return header.size == sizeof(CloseRecord) ? close : garbage;
    case RecordKind::goodbye:
      return header.size == 0 ? goodbye : garbage;
  }
  return garbage;
}

}  // namespace

std::span<std::byte> RecordDecoder::room() {
  if (buffer_.data() == nullptr) {
    buffer_.acquire(sizeof(RecordHeader));
  } else if (begin_ + record_size(max_frame) > buffer_.size()) {
    std::memmove(buffer_.data(), buffer_.data() + begin_, end_ - begin_);
    end_ -= std::exchange(begin_, 0);
  }
  return {buffer_.data() + end_, buffer_.size() - end_};
}

RecordDecoder::Found RecordDecoder::next(std::span<const std::byte>& body) {
  RecordHeader header;
  if (end_ - begin_ < sizeof header) return await_rest(sizeof header);
  std::memcpy(&header, buffer_.data() + begin_, sizeof header);
  const Found found = kind_of(header);
  if (found == Found::garbage) return found;
  if (end_ - begin_ < record_size(header.size)) return await_rest(record_size(header.size));
  body = {buffer_.data() + begin_ + sizeof header, header.size};
  begin_ += record_size(header.size);
  return found;
}

// The last block is never kept, so that every read has one.
RecordDecoder::Found RecordDecoder::await_rest(std::size_t whole_size) {
  if (begin_ == end_) {
    clear();
  } else if (buffer_.has_emptied_pool() || buffer_.size() < whole_size) {
    buffer_.move_to_heap(begin_, end_, whole_size);
    end_ -= std::exchange(begin_, 0);
  }
  return Found::nothing;
}

void RecordQueue::add_goodbye() {
  if (buffer_.data() == nullptr) buffer_.acquire(room_for_goodbye);
  commit(0, RecordKind::goodbye);
}

void RecordQueue::sent(std::size_t size) {
  begin_ += size;
  if (begin_ == end_) clear();
}

bool RecordQueue::make_room(std::size_t size) {
  if (end_ == 0) {
    buffer_.release();
    buffer_.acquire(std::max(size, least_queue_without_block) + room_for_goodbye);
    return true;
  }
  const std::size_t shift = begin_ & ~std::size_t{7};  // the kernel may have stopped at any byte
  if (end_ - shift + size + room_for_goodbye > buffer_.size()) return false;
  std::memmove(buffer_.data(), buffer_.data() + shift, end_ - shift);
  begin_ -= shift;
  end_ -= shift;
  return true;
}

}  // namespace plait::tcp
