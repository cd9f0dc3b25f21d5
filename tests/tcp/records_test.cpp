#include "transports/tcp/records.hpp"

#include <gtest/gtest.h>
#include <rapidcheck.h>
#include <sys/mman.h>

#include <algorithm>
#include <deque>
#include <list>
#include <set>

#include "tests/transports/test_job.hpp"

namespace plait::tcp {
namespace {

using Found = RecordDecoder::Found;

// A queue and a decoder, joined by a wire that takes as many bytes at a time as it is told.
struct RecordPipe {
  explicit RecordPipe(RecordPools& pools) : queue(pools), decoder(pools) {}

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

// With few blocks, some pipes have none.
TEST(Records, ArriveWholeHoweverTheStreamIsCut) {
  EXPECT_TRUE(rc::check([] {
    const int blocks = *rc::gen::inRange(1, 5);
    RecordPools pools{{3 * record_size(max_frame), blocks}, {3 * record_size(max_frame), blocks}};
    std::list<RecordPipe> pipes;
    while (pipes.size() < 3) pipes.emplace_back(pools);
    for (int step = 0; step < 20; ++step) {
      for (RecordPipe& pipe : pipes) {
        const std::size_t size = any_size_up_to(max_frame);
        while (!pipe.put(size)) pipe.carry(1 + any_size_up_to(max_frame));
        if (step % 3 == 0) pipe.carry(any_size_up_to(max_frame));
        RC_ASSERT(!pools.receiving.is_exhausted());
      }
    }
    for (RecordPipe& pipe : pipes) {
      pipe.queue.add_goodbye();
      while (!pipe.queue.unsent().empty()) pipe.carry(max_frame);
      RC_ASSERT(pipe.expected.empty());
      RC_ASSERT(pipe.last == Found::goodbye);
    }
  }));
}

TEST(Records, OfManyConnectionsPassThroughOneBlock) {
  RecordPools pools;
  std::list<RecordPipe> pipes;
  std::set<const std::byte*> places;
  while (pipes.size() < 100) {
    RecordPipe& pipe = pipes.emplace_back(pools);
    std::fill_n(pipe.queue.reserve(max_frame), max_frame, std::byte{1});
    pipe.queue.commit(max_frame);
    const std::span<const std::byte> record = pipe.queue.unsent();
    const std::span<std::byte> room = pipe.decoder.room();
    places.insert({record.data(), room.data()});
    std::ranges::copy(record, room.begin());
    pipe.queue.sent(record.size());
    pipe.decoder.filled(record.size());
    std::span<const std::byte> frame;
    EXPECT_EQ(pipe.decoder.next(frame), Found::frame);
    EXPECT_EQ(pipe.decoder.next(frame), Found::nothing);
  }
  EXPECT_EQ(places.size(), 2U);
}

bool is_resident(std::byte* page) {
  unsigned char flags = 0;
  return mincore(page, 1, &flags) == 0 && (flags & 1) != 0;
}

TEST(BufferPools, GiveBackThePagesOfIdleBlocks) {
  BufferPool pool(1, 3);
  PooledBuffer first(pool);
  PooledBuffer idle(pool);
  PooledBuffer held(pool);
  for (PooledBuffer* buffer : {&first, &idle, &held}) {
    buffer->acquire(1);
    *buffer->data() = std::byte{7};
  }
  std::byte* const first_page = first.data();
  std::byte* const idle_page = idle.data();
  first.release();
  idle.release();
  EXPECT_TRUE(pool.trim());
  EXPECT_TRUE(is_resident(idle_page));
  EXPECT_TRUE(pool.trim());
  EXPECT_FALSE(is_resident(idle_page));
  EXPECT_TRUE(is_resident(first_page));
  EXPECT_EQ(*held.data(), std::byte{7});
  held.release();
  EXPECT_FALSE(pool.trim());
}

TEST(Records, OfAnUnknownKindOrSizeAreGarbage) {
  for (const RecordHeader header :
       {RecordHeader{RecordKind{1}, 8}, RecordHeader{RecordKind::frame, max_frame + 1},
        RecordHeader{RecordKind::goodbye, 8}, RecordHeader{RecordKind::close, 0}}) {
    RecordPools pools;
    RecordDecoder decoder(pools);
    std::memcpy(decoder.room().data(), &header, sizeof header);
    decoder.filled(sizeof header);
    std::span<const std::byte> frame;
    EXPECT_EQ(decoder.next(frame), Found::garbage);
  }
}

}  // namespace
}  // namespace plait::tcp
