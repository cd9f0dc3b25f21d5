// The two buffers of a frame connection. They know no socket, and touch their pages only as traffic needs
// them.
#pragma once

#include <cstring>
#include <memory>
#include <span>

#include "transports/tcp/wire.hpp"

namespace plait::tcp {

// Cuts a byte stream into records.
class RecordDecoder {
 public:
  enum class Found : std::uint8_t { nothing, frame, chunk_part, goodbye, garbage };

  // Where the next bytes go. Never empty once `next` has found nothing. It ends the life of earlier frames.
  std::span<std::byte> room();
  void filled(std::size_t size) { end_ += size; }
  Found next(std::span<const std::byte>& frame);
  void clear() { begin_ = end_ = 0; }

 private:
  static constexpr std::size_t capacity = 3 * record_size(max_frame);

  std::unique_ptr<std::byte[]> bytes_ = std::make_unique_for_overwrite<std::byte[]>(capacity);
  std::size_t begin_ = 0;
  std::size_t end_ = 0;
};

// Records that the kernel has not taken yet.
class RecordQueue {
 public:
  // Room for a frame's bytes, or null.
  std::byte* reserve(std::size_t size) {
    if (end_ + record_size(size) > capacity && !make_room(record_size(size))) return nullptr;
    std::byte* record = &bytes_[end_];
    std::memset(record + record_size(size) - 8, 0, 8);  // the padding must not leak old memory
    return record + sizeof(RecordHeader);
  }

  void commit(std::size_t size, RecordKind kind = RecordKind::frame) {
    append({kind, static_cast<std::uint32_t>(size)});
  }
  // Always has room, once.
  void add_goodbye() { append({RecordKind::goodbye}); }

  std::span<const std::byte> unsent() const { return {&bytes_[begin_], end_ - begin_}; }
  void sent(std::size_t size);
  void clear() { begin_ = end_ = 0; }

 private:
  static constexpr std::size_t capacity = 2 * record_size(max_frame);

  void append(RecordHeader header) {
    std::memcpy(&bytes_[end_], &header, sizeof header);
    end_ += record_size(header.size);
  }
  bool make_room(std::size_t size);

  std::unique_ptr<std::byte[]> bytes_ =
      std::make_unique_for_overwrite<std::byte[]>(capacity + record_size(0));
  std::size_t begin_ = 0;
  std::size_t end_ = 0;
};

}  // namespace plait::tcp
