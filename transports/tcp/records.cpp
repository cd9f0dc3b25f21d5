#include "transports/tcp/records.hpp"

namespace plait::tcp {

std::span<std::byte> RecordDecoder::room() {
  if (begin_ == end_) {
    clear();
  } else if (begin_ + record_size(max_frame) > capacity) {
    std::memmove(&bytes_[0], &bytes_[begin_], end_ - begin_);
    end_ -= begin_;
    begin_ = 0;
  }
  return {bytes_.get() + end_, capacity - end_};
}

RecordDecoder::Found RecordDecoder::next(std::span<const std::byte>& frame) {
  RecordHeader header;
  if (end_ - begin_ < sizeof header) return Found::nothing;
  std::memcpy(&header, &bytes_[begin_], sizeof header);
  if (header.kind == RecordKind::goodbye && header.size == 0) return Found::goodbye;
  const bool is_frame = header.kind == RecordKind::frame;
  if ((!is_frame && header.kind != RecordKind::chunk_part) || header.size > max_frame) return Found::garbage;
  if (end_ - begin_ < record_size(header.size)) return Found::nothing;
  frame = {bytes_.get() + begin_ + sizeof header, header.size};
  begin_ += record_size(header.size);
  return is_frame ? Found::frame : Found::chunk_part;
}

void RecordQueue::sent(std::size_t size) {
  begin_ += size;
  if (begin_ == end_) clear();
}

bool RecordQueue::make_room(std::size_t size) {
  const std::size_t shift = begin_ & ~std::size_t{7};  // the kernel may have stopped at any byte
  if (end_ - shift + size > capacity) return false;
  std::memmove(&bytes_[0], &bytes_[shift], end_ - shift);
  begin_ -= shift;
  end_ -= shift;
  return true;
}

}  // namespace plait::tcp
