#include "base/streaming_copy.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <vector>

namespace plait {
namespace {

TEST(StreamingCopy, CopiesExactlyItsBytesAtAnyAlignment) {
  std::vector<std::byte> source(400);
  for (std::size_t i = 0; i < source.size(); ++i) source[i] = std::byte(i % 251 + 1);
  for (std::size_t offset = 0; offset < 64; ++offset) {
    for (std::size_t size = 0; size < 300; ++size) {
      std::vector<std::byte> copied(400), expected(400);
      streaming_copy(&copied[offset], &source[3], size);
      std::copy_n(&source[3], size, &expected[offset]);
      ASSERT_EQ(copied, expected) << size << " bytes at " << offset;
    }
  }
}

TEST(CachedCopy, CopiesExactlyItsBytesAtAnyAlignment) {
  std::vector<std::byte> source(least_cached_copy + 200);
  for (std::size_t i = 0; i < source.size(); ++i) source[i] = std::byte(i % 251 + 1);
  for (std::size_t offset = 0; offset < 64; ++offset) {
    for (std::size_t size = least_cached_copy - 1; size < least_cached_copy + 66; ++size) {
      std::vector<std::byte> copied(source.size()), expected(source.size());
      cached_copy(&copied[offset], &source[3], size);
      std::copy_n(&source[3], size, &expected[offset]);
      ASSERT_EQ(copied, expected) << size << " bytes at " << offset;
    }
  }
}

}  // namespace
}  // namespace plait
