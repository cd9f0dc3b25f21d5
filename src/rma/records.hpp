// What an origin and a target say to each other. For each window they keep two streams of records, one of
// requests and one of replies. Frames carry the streams, and may cut them anywhere between two words.
#pragma once

#include <cstddef>
#include <cstdint>

#include "datatype/operation.hpp"
#include "engine/link/frames.hpp"

namespace plait::rma {

// Bytes of a stream follow. `window` is the receiver's number for it.
template <FrameType frame_type>
struct StreamFrame {
  std::uint32_t type = frame_type;
  std::uint32_t window = 0;
};
using RequestFrame = StreamFrame<19>;
using ReplyFrame = StreamFrame<20>;

enum class RecordKind : std::uint8_t {
  // Requests that are an AccessRecord, for `size` bytes of the access. The operand follows, if there is one.
  put,
  get,
  accumulate,
  get_accumulate,
  compare_and_swap,
  put_message,  // these two are for the whole access, whose data goes as a message; `size` may be 0
  get_message,

  // The other requests.
  layout,  // `size` bytes follow, which describe the layout for the slot `argument`
  lock,    // `argument` is the LockType
  unlock,
  flush,
  fence,  // the requests after it wait until the target has passed that fence
  start,  // and those after this until it has posted
  complete,

  // Replies.
  data,     // `size` bytes follow, for the oldest fetch
  refusal,  // `size` bytes of text follow; with `argument`, it stands for the data of the oldest fetch
  credit,   // returns `size`
  flushed,  // likewise, and answers the oldest flush
  holder,   // the origin waits for the lock, which the job's rank `size` - 1 holds; 0 once it is granted
};

struct Record {
  RecordKind kind{};
  std::uint8_t argument = 0;  // of an access: its layout's slot, or a word for a run
  Operator op = Operator::replace;
  Element element = Element::byte;
  std::uint32_t size = 0;
};

// For a whole run, only the head and the offset are sent.
struct AccessRecord {
  Record head;
  Count offset = 0;         // in the window
  std::uint64_t bytes = 0;  // of the whole access
  std::uint64_t start = 0;  // of this piece, in those
};

// A target keeps this many layouts for each origin, which decides what they are.
inline constexpr std::size_t layout_slots = 8;
// In place of a slot, where the target's data is dense.
inline constexpr std::uint8_t part_of_run = 254;
inline constexpr std::uint8_t whole_run = 255;

// Of the messages that carry large data. Those with one tag are sent and received in the order of their
// records.
inline constexpr int put_tag = 0;
inline constexpr int get_tag = 1;

// An origin waits while its unanswered requests cost more than this. That bounds the memory of both ends.
inline constexpr std::uint64_t credit_window = 512 << 10;

inline bool is_access(RecordKind kind) { return kind <= RecordKind::get_message; }

// Whether a reply brings data for it.
inline bool is_fetch(RecordKind kind) {
  return kind == RecordKind::get || kind == RecordKind::get_accumulate ||
         kind == RecordKind::compare_and_swap;
}

inline std::size_t payload_of(const Record& record) {
  switch (record.kind) {
    case RecordKind::put:
    case RecordKind::layout:
    case RecordKind::data:
    case RecordKind::refusal:
      return record.size;
    case RecordKind::accumulate:
    case RecordKind::get_accumulate:
      return record.op == Operator::no_op ? 0 : record.size;
    case RecordKind::compare_and_swap:
      return 2 * std::size_t{record.size};
    default:
      return 0;
  }
}

inline std::size_t header_size_of(const Record& record) {
  if (!is_access(record.kind)) return sizeof record;
  return record.argument == whole_run ? offsetof(AccessRecord, bytes) : sizeof(AccessRecord);
}

// In the stream, with its payload and padding.
inline std::size_t length_of(const Record& record) {
  return header_size_of(record) + (payload_of(record) + 7) / 8 * 8;
}

// Of a request: its own bytes, and those that its reply or its message may leave in a queue.
inline std::uint64_t cost_of(const Record& record) {
  return length_of(record) +
         (is_fetch(record.kind) || record.kind == RecordKind::put_message ? record.size : 0);
}

}  // namespace plait::rma
