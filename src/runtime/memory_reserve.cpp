#include "runtime/memory_reserve.hpp"

#include <sys/mman.h>

#include <array>
#include <atomic>
#include <new>

namespace plait {
namespace {

// When its heap cannot grow, malloc maps a megabyte at a time.
constexpr std::size_t reserve_block_size = 2 << 20;

constinit std::array<std::atomic<void*>, 3> reserve_blocks{};

void give_up_a_block() {
  for (std::atomic<void*>& block : reserve_blocks) {
    if (void* memory = block.exchange(nullptr)) return (void)munmap(memory, reserve_block_size);
  }
  throw std::bad_alloc();
}

}  // namespace

void fill_memory_reserve() noexcept {
  for (std::atomic<void*>& block : reserve_blocks) {
    if (block.load(std::memory_order_relaxed) != nullptr) continue;
    void* memory =
        mmap(nullptr, reserve_block_size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED) return;
    if (void* rival = block.exchange(memory)) munmap(rival, reserve_block_size);
    std::set_new_handler(give_up_a_block);
  }
}

}  // namespace plait
