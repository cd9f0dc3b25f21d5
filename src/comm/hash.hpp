#pragma once

#include <cstdint>

namespace plait {

// A step of SplitMix64. All ranks get the same result.
constexpr std::uint64_t hash_with(std::uint64_t hash, std::uint64_t value) {
  hash += 0x9e3779b97f4a7c15 + value;
  hash = (hash ^ hash >> 30) * 0xbf58476d1ce4e5b9;
  hash = (hash ^ hash >> 27) * 0x94d049bb133111eb;
  return hash ^ hash >> 31;
}

}  // namespace plait
