#pragma once

#include <bit>
#include <cstdint>

namespace plait {

// IEEE 754's half precision, for which compilers have no common type, and on POWER none. It computes in
// float.
class Float16 {
 public:
  Float16() = default;
  Float16(float value) : bits_(narrowed(std::bit_cast<std::uint32_t>(value))) {}

  operator float() const {
    const std::uint32_t magnitude = bits_ & ~sign;
    const float value = magnitude < smallest_normal ? static_cast<float>(magnitude) * 0x1p-24F
                        : magnitude < infinity
                            ? std::bit_cast<float>((magnitude << extra_bits) + extra_bias)
                            : std::bit_cast<float>((magnitude << extra_bits) | float_infinity);
    return (bits_ & sign) != 0 ? -value : value;
  }

 private:
  static constexpr std::uint32_t sign = 0x8000, infinity = 0x7c00, quiet = 0x200, smallest_normal = 0x400;
  static constexpr std::uint32_t float_infinity = 0x7f80'0000;
  // What a float has more of: bits of fraction, and bias in its exponent.
  static constexpr int extra_bits = 13;
  static constexpr std::uint32_t extra_bias = (127 - 15) << 23;

  // Rounds to the nearest, and a tie to the even one.
  static std::uint16_t narrowed(std::uint32_t bits) {
    const std::uint32_t own_sign = (bits >> 16) & sign, magnitude = bits & 0x7fff'ffff;
    const auto value = std::bit_cast<float>(magnitude);
    if (magnitude > float_infinity) return own_sign | infinity | quiet | ((magnitude >> extra_bits) % quiet);
    if (value >= 0x1p16F) return own_sign | infinity;
    // The floats just above a half are as far apart as the subnormal numbers here, so the sum does the
    // rounding.
    if (value < 0x1p-14F) return own_sign | (std::bit_cast<std::uint32_t>(value + 0.5F) & 0xffff);
    const std::uint32_t under_half = (1 << (extra_bits - 1)) - 1, is_odd = (magnitude >> extra_bits) & 1;
    return own_sign | ((magnitude - extra_bias + under_half + is_odd) >> extra_bits);
  }

  std::uint16_t bits_;
};

}  // namespace plait
