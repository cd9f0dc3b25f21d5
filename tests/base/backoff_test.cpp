#include "base/backoff.hpp"

#include <gtest/gtest.h>

namespace plait {
namespace {

using namespace std::chrono_literals;

TEST(Backoff, DoublesUpToItsLimitAndStartsAgainWhenReset) {
  Backoff backoff(100ms, 500ms);
  for (const Duration delay : {100ms, 200ms, 400ms, 500ms, 500ms}) EXPECT_EQ(backoff.next(), delay);
  backoff.reset();
  EXPECT_EQ(backoff.next(), 100ms);
}

TEST(Backoff, NeverPassesItsLimit) {
  EXPECT_EQ(Backoff(2s, 1s).next(), 1s);
  Backoff unbounded(1s, Duration::max());
  for (int i = 0; i < 100; ++i) unbounded.next();
  EXPECT_EQ(unbounded.next(), Duration::max());
}

}  // namespace
}  // namespace plait
