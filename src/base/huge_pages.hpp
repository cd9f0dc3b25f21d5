#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <unordered_map>

#include "base/range_set.hpp"

namespace plait {

// Moves the buffers that large messages keep using into huge pages. The kernel pins each page of a direct
// copy, which with small pages takes as long as the copy. A move costs about what the first touch of that
// memory did, and the program sees nothing of it.
class HugePages {
 public:
  using Move = std::function<bool(std::span<std::byte>)>;  // false if it could not

  // `system` is the root of the kernel's settings.
  explicit HugePages(const std::string& system = "/sys", Move move = collapse);

  // A message is about to use these bytes. Returns whether at least half of them have been moved.
  bool note_use(std::span<const std::byte> buffer) noexcept;

 private:
  // The addresses that one huge page would have.
  struct Range {
    RangeSet in_buffers;
    std::size_t bytes_used = 0;
    std::size_t uses_until_move = 3;
    bool is_moved = false;
  };

  static bool collapse(std::span<std::byte> range);
  bool is_due(Range& range, std::size_t begin, std::size_t end) const;
  bool may_move(std::uintptr_t start) const;

  Move move_;
  std::size_t page_size_ = 0;  // 0 if the system wants no huge pages made
  bool has_one_node_ = false;
  std::unordered_map<std::uintptr_t, Range> ranges_;
};

}  // namespace plait
