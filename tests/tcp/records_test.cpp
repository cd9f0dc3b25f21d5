#include "transports/tcp/records.hpp"

#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <algorithm>
#include <deque>

#include "tests/transports/test_job.hpp"

namespace plait::tcp {
namespace {

using Found = RecordDecoder::Found;

// A queue and a decoder, joined by a wire that takes as many bytes at a time as it is told.
struct RecordPipe {
  bool put(std::size_t size) {
    std::byte* room = queue.reserve(size);
    if (room == nullptr) return false;
    RC_ASSERT(reinterpret_cast<std::uintptr_t>(room) % 8 == 0U);
    std::ranges::copy(expected.emplace_back(patterned_bytes(size, ++seed)), room);
    queue.commit(size);
    return true;
  }

  void carry(std::size_t most) {
    const std::span<std::byte> room = decoder.room();
    RC_ASSERT(!room.empty());
    const std::size_t size = std::min({most, room.size(), queue.unsent().size()});
    std::ranges::copy(queue.unsent().first(size), room.begin());
    queue.sent(size);
    decoder.filled(size);
    std::span<const std::byte> frame;
    while ((last = decoder.next(frame)) == Found::frame) {
      RC_ASSERT(reinterpret_cast<std::uintptr_t>(frame.data()) % 8 == 0U);
      RC_ASSERT(Bytes(frame.begin(), frame.end()) == expected.at(0));
      expected.pop_front();
    }
  }

  RecordQueue queue;
  RecordDecoder decoder;
  std::deque<Bytes> expected;
  std::uint64_t seed = 0;
  Found last = Found::nothing;
};

std::size_t any_size_up_to(std::size_t most) {
  const std::size_t bound = *rc::gen::element<std::size_t>(20, 2000, most);
  return bound - *rc::gen::inRange<std::size_t>(0, bound + 1);
}

TEST(Records, ArriveWholeHoweverTheStreamIsCut) {
  EXPECT_TRUE(rc::check([] {
    RecordPipe pipe;
    for (int step = 0; step < 40; ++step) {
      const std::size_t size = any_size_up_to(max_frame);
      while (!pipe.put(size)) pipe.carry(1 + any_size_up_to(max_frame));
      if (step % 3 == 0) pipe.carry(any_size_up_to(max_frame));
    }
    pipe.queue.add_goodbye();
    while (!pipe.queue.unsent().empty()) pipe.carry(max_frame);
    RC_ASSERT(pipe.expected.empty());
    RC_ASSERT(pipe.last == Found::goodbye);
  }));
}

TEST(Records, OfAnUnknownKindOrSizeAreGarbage) {
  for (const RecordHeader header :
       {RecordHeader{RecordKind{1}, 8}, RecordHeader{RecordKind::frame, max_frame + 1},
        RecordHeader{RecordKind::goodbye, 8}}) {
    RecordDecoder decoder;
    std::memcpy(decoder.room().data(), &header, sizeof header);
    decoder.filled(sizeof header);
    std::span<const std::byte> frame;
    EXPECT_EQ(decoder.next(frame), Found::garbage);
  }
}

}  // namespace
}  // namespace plait::tcp
