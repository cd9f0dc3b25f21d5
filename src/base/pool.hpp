#pragma once

#include <cstdint>
#include <memory>
#include <vector>

namespace plait {

// Objects that never move, each with a small number of its own in `id`. A released object is not destroyed,
// so whoever takes it next sets its fields. T supplies `id` and `next_free`.
template <class T>
class Pool {
 public:
  T& take() {
    if (free_ == nullptr) [[unlikely]]
      grow();
    T& item = *free_;
    free_ = item.next_free;
    return item;
  }

  // After this, the next two takes cannot fail.
  void make_room_for_two() {
    if (free_ == nullptr || free_->next_free == nullptr) [[unlikely]]
      grow();
  }

  void release(T& item) {
    item.next_free = free_;
    free_ = &item;
  }

  // The object with this id, taken or not; null if there is none.
  T* find(std::uint32_t id) const {
    return id < size() ? &blocks_[id / block_size][id % block_size] : nullptr;
  }
  std::uint32_t size() const { return blocks_.size() * block_size; }

 private:
  static constexpr std::uint32_t block_size = 32;

  [[gnu::noinline]] void grow() {
    const std::uint32_t first = size();
    T* block = blocks_.emplace_back(std::make_unique<T[]>(block_size)).get();
    for (std::uint32_t i = block_size; i-- > 0;) {
      block[i].id = first + i;
      release(block[i]);
    }
  }

  T* free_ = nullptr;
  std::vector<std::unique_ptr<T[]>> blocks_;
};

}  // namespace plait
