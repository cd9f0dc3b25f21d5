#pragma once

#include <algorithm>

#include "base/error.hpp"
#include "datatype/buffer.hpp"

namespace plait {

[[noreturn, gnu::cold]] inline void refuse_huge_datatype() {
  fail(ErrorClass::value_too_large, "a size or a displacement in the datatype does not fit in 63 bits");
}

// Sums and products of sizes and displacements that come from the program.
inline Count checked_sum(Count a, Count b) {
  Count sum = 0;
  if (__builtin_add_overflow(a, b, &sum)) refuse_huge_datatype();
  return sum;
}

inline Count checked_difference(Count a, Count b) {
  Count difference = 0;
  if (__builtin_sub_overflow(a, b, &difference)) refuse_huge_datatype();
  return difference;
}

inline Count checked_product(Count a, Count b) {
  Count product = 0;
  if (__builtin_mul_overflow(a, b, &product)) refuse_huge_datatype();
  return product;
}

// What `count` copies of `bounds` cover, when each is `stride` bytes after the last.
inline Bounds spread(Bounds bounds, Count count, Count stride) {
  const Count last = checked_product(count - 1, stride);
  return {checked_sum(bounds.lower, std::min<Count>(last, 0)),
          checked_sum(bounds.upper, std::max<Count>(last, 0))};
}

inline Bounds shifted(Bounds bounds, Count bytes) {
  return {checked_sum(bounds.lower, bytes), checked_sum(bounds.upper, bytes)};
}

}  // namespace plait
