#include "datatype/float16.hpp"

#include <gtest/gtest.h>

#include <cmath>

namespace plait {
namespace {

constexpr unsigned half_sign = 0x8000, half_infinity = 0x7c00;

float widened(unsigned bits) { return std::bit_cast<Float16>(static_cast<std::uint16_t>(bits)); }
unsigned narrowed(float value) { return std::bit_cast<std::uint16_t>(Float16(value)); }

// By the definition of the format. Infinity counts as the next power of two.
float meaning_of(unsigned bits) {
  const int exponent = static_cast<int>(bits >> 10);
  const auto fraction = static_cast<float>(bits & 1023);
  return exponent == 0 ? std::ldexp(fraction, -24) : std::ldexp(1024 + fraction, exponent - 25);
}

TEST(Float16, HoldsEveryFiniteValueExactly) {
  for (unsigned bits = 0; bits < half_infinity; ++bits) {
    ASSERT_EQ(widened(bits), meaning_of(bits));
    ASSERT_EQ(widened(bits | half_sign), -meaning_of(bits));
    ASSERT_EQ(narrowed(meaning_of(bits)), bits);
    ASSERT_EQ(narrowed(-meaning_of(bits)), bits | half_sign);
  }
}

TEST(Float16, RoundsToTheNearestAndTiesToEven) {
  for (unsigned below = 0; below < half_infinity; ++below) {
    const float tie = (meaning_of(below) + meaning_of(below + 1)) / 2;
    ASSERT_EQ(narrowed(std::nextafter(tie, 0.0F)), below);
    ASSERT_EQ(narrowed(tie), below + below % 2);
    ASSERT_EQ(narrowed(std::nextafter(tie, INFINITY)), below + 1);
  }
}

TEST(Float16, KeepsInfinitiesAndNaNs) {
  EXPECT_EQ(widened(half_infinity), INFINITY);
  EXPECT_EQ(narrowed(-INFINITY), half_infinity | half_sign);
  EXPECT_EQ(narrowed(1e30F), half_infinity);
  EXPECT_TRUE(std::isnan(widened(half_infinity + 1)));
  EXPECT_TRUE(std::isnan(widened(narrowed(NAN))));
  EXPECT_EQ(narrowed(widened(0x7e55)), 0x7e55U);
}

}  // namespace
}  // namespace plait
