// The two buffers of a frame connection. They know no socket, and have memory only while they have bytes.
//
// Peers that do not read, or stop in the middle of a record, may hold any number of buffers. The others must
// not wait for them, so without a block a connection gets by with the room for about one record.
#pragma once

#include <cstring>
#include <span>

#include "transports/tcp/buffer_pool.hpp"
#include "transports/tcp/wire.hpp"

namespace plait::tcp {

struct RecordPools {
  BufferPool receiving{3 * record_size(max_frame), 6};
  BufferPool sending{2 * record_size(max_frame) + record_size(0), 12};
};

// Cuts a byte stream into records.
class RecordDecoder {
 public:
  enum class Found : std::uint8_t { nothing, frame, chunk_part, close, goodbye, garbage };

  explicit RecordDecoder(RecordPools& pools) : buffer_(pools.receiving) {}

  // Where the next bytes go. Never empty once `next` has found nothing. `filled` must follow.
  std::span<std::byte> room();
  void filled(std::size_t size) {
    end_ += size;
    if (end_ == 0) buffer_.release();
  }
  // The record's body lives until the next call.
  Found next(std::span<const std::byte>& body);
  void clear() {
    begin_ = end_ = 0;
    buffer_.release();
  }

 private:
  Found await_rest(std::size_t whole_size);

  PooledBuffer buffer_;
  std::size_t begin_ = 0;
  std::size_t end_ = 0;
};

// Records that the kernel has not taken yet.
class RecordQueue {
 public:
  explicit RecordQueue(RecordPools& pools) : buffer_(pools.sending) {}

  // Room for a record's body, or null. An empty queue always has room.
  std::byte* reserve(std::size_t size) {
    if (end_ + record_size(size) + room_for_goodbye > buffer_.size() && !make_room(record_size(size)))
      return nullptr;
    std::byte* record = buffer_.data() + end_;
    std::memset(record + record_size(size) - 8, 0, 8);  // the padding must not leak old memory
    return record + sizeof(RecordHeader);
  }

  void commit(std::size_t size, RecordKind kind = RecordKind::frame) {
    const RecordHeader header{kind, static_cast<std::uint32_t>(size)};
    std::memcpy(buffer_.data() + end_, &header, sizeof header);
    end_ += record_size(size);
  }
  // Always has room, once.
  void add_goodbye();

  std::span<const std::byte> unsent() const { return {buffer_.data() + begin_, end_ - begin_}; }
  void sent(std::size_t size);
  void clear() {
    begin_ = end_ = 0;
    buffer_.release();
  }

 private:
  static constexpr std::size_t room_for_goodbye = record_size(0);

  bool make_room(std::size_t size);

  PooledBuffer buffer_;
  std::size_t begin_ = 0;
  std::size_t end_ = 0;
};

}  // namespace plait::tcp
