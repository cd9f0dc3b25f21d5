// The two ends of a stream of records. The link delivers each frame once and in order, whatever rails fail,
// so the same holds for each record.
#pragma once

#include <memory>

#include "base/small_copy.hpp"
#include "engine/peers/peer.hpp"
#include "rma/records.hpp"

namespace plait::rma {

// Bytes, first in and first out. An empty one holds little memory.
class ByteQueue {
 public:
  bool empty() const { return begin_ == end_; }
  Frame bytes() const { return {memory_.get() + begin_, end_ - begin_}; }

  // The room is valid until the next change.
  std::byte* append(std::size_t size) {
    if (size > capacity_ - end_) [[unlikely]]
      make_room(size);
    return memory_.get() + std::exchange(end_, end_ + size);
  }
  void drop(std::size_t size);

 private:
  void make_room(std::size_t size);

  std::unique_ptr<std::byte[]> memory_;
  std::size_t capacity_ = 0;
  std::size_t begin_ = 0;
  std::size_t end_ = 0;
};

// Gathers records, so that many share a frame. After appending, call `send` or `hold`.
class OutStream : public ListHook<> {
 public:
  // Progress serves the streams in `backlog`, when the peer has its turn.
  template <FrameType frame_type>
  OutStream(Peer& peer, IntrusiveList<OutStream>& backlog, StreamFrame<frame_type> header)
      : peer_(peer), backlog_(backlog), header_{header.type, header.window} {}

  // Of an AccessRecord that is worth sending whole.
  std::size_t largest_payload() const;
  bool is_sent() const { return queue_.empty(); }

  // Returns the room for the rest of the record, which must be filled before any other call.
  std::byte* append(Record head) { return write_header(make_room(length_of(head)), head); }

  // Sends what the link has room for, and holds the rest. Returns whether it sent anything.
  bool send();
  // Until the next progress.
  void hold() {
    if (!is_linked()) backlog_.push_back(*this);
    peer_.ask_for_turn();
  }
  void discard();

 private:
  // More would only delay the first of a run of small records.
  static constexpr std::size_t largest_batch = 16 << 10;

  std::size_t frame_room() const { return (peer_.max_frame() - sizeof header_) / 8 * 8; }
  std::byte* make_room(std::size_t length) {
    const bool rides_along = length == sizeof(Record);
    if (!rides_along && queue_.bytes().size() + length > std::min(frame_room(), largest_batch)) [[unlikely]]
      send();
    std::byte* room = queue_.append(length);
    write_header(room + length - 8, std::uint64_t{0});  // the padding
    return room;
  }

  Peer& peer_;
  IntrusiveList<OutStream>& backlog_;
  const RequestFrame header_;
  ByteQueue queue_;
};

// Hands whole records to a reader, and keeps those that it cannot take yet. The reader gets a record's head
// and all its bytes, and returns whether it has taken it.
class InStream {
 public:
  template <class Reader>
  void deliver(Frame bytes, const Reader& reader) {
    const bool has_earlier = !kept_.empty();
    if (!has_earlier) bytes = bytes.subspan(read(bytes, reader));
    copy_bytes(kept_.append(bytes.size()), bytes.data(), bytes.size());
    if (has_earlier) deliver_kept(reader);
  }

  template <class Reader>
  void deliver_kept(const Reader& reader) {
    kept_.drop(read(kept_.bytes(), reader));
  }

  void discard() { kept_ = {}; }

 private:
  // Returns how many bytes were taken.
  template <class Reader>
  static std::size_t read(Frame bytes, const Reader& reader) {
    Frame rest = bytes;
    while (rest.size() >= sizeof(Record)) {
      const auto head = read_header<Record>(rest);
      const std::size_t length = length_of(head);
      if (length > rest.size() || !reader(head, rest.first(length))) break;
      rest = rest.subspan(length);
    }
    return bytes.size() - rest.size();
  }

  ByteQueue kept_;
};

}  // namespace plait::rma
