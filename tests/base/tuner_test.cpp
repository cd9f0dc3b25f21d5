#include "base/tuner.hpp"

#include <gtest/gtest.h>

namespace plait {
namespace {

using namespace std::chrono_literals;

// Copies a gigabyte, and returns the challenger's share of it.
double challengers_share(Tuner& tuner, Duration favourites_time, Duration challengers_time) {
  constexpr std::size_t piece = 32 << 10;
  constexpr int pieces = 32 << 10;
  int turns = 0;
  for (int i = 0; i < pieces; ++i) {
    const bool by_challenger = tuner.is_challengers_turn(piece);
    tuner.record(by_challenger, piece, by_challenger ? challengers_time : favourites_time);
    turns += by_challenger;
  }
  return double(turns) / pieces;
}

TEST(Tuner, GivesTheWorkToTheQuickerWayAndFollowsAChange) {
  Tuner tuner(1);
  EXPECT_GT(challengers_share(tuner, 4us, 2us), 0.99);
  EXPECT_LT(challengers_share(tuner, 4us, 9us), 0.01);
  EXPECT_GT(challengers_share(tuner, 4us, 2us), 0.9);
}

TEST(Tuner, AChallengerMustWinByTheMargin) {
  Tuner tuner(0.6);
  EXPECT_LT(challengers_share(tuner, 4us, 3us), 0.01);
}

}  // namespace
}  // namespace plait
