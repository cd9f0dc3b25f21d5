#pragma once

#include <cfloat>
#include <cstddef>
#include <cstring>

namespace plait {

// IEEE 754's quadruple precision. A long double is that on ARM, has 80 bits on x86-64, and on POWER is either
// that or a pair of doubles.
#if LDBL_MANT_DIG == 113
using Binary128 = long double;
#else
using Binary128 = __float128;
#endif

// Fortran's REAL(16), with its PRECISION and RANGE. It is the long double wherever that uses all 16 bytes.
#if LDBL_MANT_DIG > 64
using Float128 = long double;
inline constexpr int float128_precision = LDBL_DIG, float128_range = -LDBL_MIN_10_EXP;
#else
using Float128 = Binary128;
inline constexpr int float128_precision = 33, float128_range = 4931;
#endif

using Int128 = __int128_t;
using Uint128 = __uint128_t;

// Packed data has no alignment.
template <class Value>
[[gnu::always_inline]] inline Value load_unaligned(const std::byte* from) {
  Value value;
  std::memcpy(&value, from, sizeof value);
  return value;
}

template <class Value>
[[gnu::always_inline]] inline void store_unaligned(std::byte* to, Value value) {
  std::memcpy(to, &value, sizeof value);
}

}  // namespace plait
