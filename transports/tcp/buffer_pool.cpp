#include "transports/tcp/buffer_pool.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <utility>

#include "base/error.hpp"

namespace plait::tcp {
namespace {

std::size_t in_whole_pages(std::size_t size) {
  const std::size_t page = getpagesize();
  return (size + page - 1) / page * page;
}

std::byte* map_blocks(std::size_t size) {
  void* start = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (start == MAP_FAILED) fail_with_errno("map buffers for TCP");
  madvise(start, size, MADV_NOHUGEPAGE);  // or one small message would make them all resident
  return static_cast<std::byte*>(start);
}

}  // namespace

BufferPool::BufferPool(std::size_t least_block_size, int blocks)
    : block_size_(in_whole_pages(least_block_size)),
      blocks_(blocks),
      start_(map_blocks(blocks * block_size_)),
      free_(~0U >> (32 - blocks)) {}

BufferPool::~BufferPool() { munmap(start_, blocks_ * block_size_); }

bool BufferPool::trim() {
  const std::uint32_t stale = resident_ & free_ & ~lent_;
  for (int index = 1; index < blocks_; ++index) {
    if ((stale >> index & 1) != 0) madvise(start_ + index * block_size_, block_size_, MADV_DONTNEED);
  }
  resident_ = (resident_ & ~stale) | std::exchange(lent_, 0);
  return resident_ > 1;
}

void PooledBuffer::move_to_heap(std::size_t begin, std::size_t end, std::size_t size) {
  auto* const memory = new std::byte[size];
  std::copy(data_ + begin, data_ + end, memory);
  release();
  data_ = memory;
  size_ = size;
}

}  // namespace plait::tcp
