#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>

namespace plait::tcp {

// A few large blocks, which rails borrow while they have bytes to keep. The lowest free one is lent first, so
// that it is in the cache, and the others take no memory until they are needed.
class BufferPool {
 public:
  // At most 32 blocks. Throws if there is no address space.
  BufferPool(std::size_t least_block_size, int blocks);
  BufferPool(const BufferPool&) = delete;
  ~BufferPool();

  bool is_exhausted() const { return free_ == 0; }
  // Gives the system the pages of the blocks that nobody has had since the last call, except the first.
  // Returns whether a later call may find more.
  bool trim();

 private:
  friend class PooledBuffer;

  std::size_t block_size_;
  int blocks_;
  std::byte* start_;
  // A bit for each block.
  std::uint32_t free_;
  std::uint32_t resident_ = 0;  // at the last trim
  std::uint32_t lent_ = 0;      // since the last trim
};

// Nothing, a block of the pool, or memory from the heap.
class PooledBuffer {
 public:
  explicit PooledBuffer(BufferPool& pool) : pool_(pool) {}
  PooledBuffer(const PooledBuffer&) = delete;
  ~PooledBuffer() { release(); }

  std::byte* data() const { return data_; }
  std::size_t size() const { return size_; }
  bool has_emptied_pool() const { return block_ != 0 && pool_.is_exhausted(); }

  // Takes a block if there is one, and otherwise allocates.
  void acquire(std::size_t size_without_block) {
    if (pool_.is_exhausted()) [[unlikely]]
      return move_to_heap(0, 0, size_without_block);
    const int index = std::countr_zero(pool_.free_);
    block_ = 1U << index;
    pool_.free_ &= ~block_;
    pool_.lent_ |= block_;
    size_ = pool_.block_size_;
    data_ = pool_.start_ + index * size_;
  }

  // The new memory has `size` bytes, and starts with those from `begin` to `end` of the old.
  void move_to_heap(std::size_t begin, std::size_t end, std::size_t size);

  void release() {
    if (block_ == 0) delete[] data_;
    pool_.free_ |= block_;
    block_ = 0;
    data_ = nullptr;
    size_ = 0;
  }

 private:
  BufferPool& pool_;
  std::byte* data_ = nullptr;
  std::size_t size_ = 0;
  std::uint32_t block_ = 0;  // its bit
};

}  // namespace plait::tcp
