#pragma once

#include <cstddef>

#include "base/small_copy.hpp"
#include "base/tuner.hpp"

namespace plait::coll {

// Copies into memory that other cores read. Where they share a cache with this one, plain stores are
// quickest. Where they do not, each line has to be taken back from them first, and stores that bypass the
// cache are several times quicker. A virtual machine cannot tell which case it is in, so some copies are
// timed.
class SlotCopier {
 public:
  void copy(std::byte* to, const std::byte* from, std::size_t bytes) {
    if (bytes < least_streamed) return copy_bytes(to, from, bytes);
    copy_long(to, from, bytes);
  }

 private:
  static constexpr std::size_t least_streamed = 2 << 10;
  static constexpr double cost_to_readers = 1.3;  // who find streamed data in no cache

  void copy_long(std::byte* to, const std::byte* from, std::size_t bytes);

  unsigned copies_ = 0;
  Tuner streaming_{1 / cost_to_readers};
};

}  // namespace plait::coll
