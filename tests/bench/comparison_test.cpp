#include "benchmarks/comparison/comparison.hpp"

#include <gmock/gmock.h>

#include "base/error.hpp"

namespace plait::bench {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

// A cache line's trips before and after a round.
constexpr std::string_view near = "40,149", far = "150,400", moved = "149,150";

std::string rounds(std::string_view library, std::string_view trips, const std::vector<double>& values,
                   std::string_view unit = "us") {
  std::string lines;
  for (const double value : values)
    lines += fmt::format("l,{},{},t,1024,2,{},{}\n", library, trips, value, unit);
  return lines;
}

Comparison compare_one(const std::string& target, std::string_view samples) {
  return read_comparison("# layouts\nl | 2 | a layout\n", "l | t:1K | " + target + " | a case\n", samples);
}

Row row_of(const std::string& target, std::string_view samples) {
  return compare_one(target, samples).rows.at(0);
}

TEST(Comparison, TimesAreJudgedByMediansAgainstTheQuickestPeer) {
  const std::string samples = rounds("A", far, {3}) + rounds("B", far, {9}) +
                              rounds("Plait", far, {1, 2, 50}) +
                              "l,Plait,200,200,t,8,2,70,us\nother,Plait,200,200,t,1024,2,70,us";
  const Comparison comparison = compare_one("1.5x", samples);
  EXPECT_THAT(comparison.peers, ElementsAre("A", "B"));
  EXPECT_THAT(format_markdown(comparison), HasSubstr("| a layout | a case, µs | far   |      3 |  2.00 | "
                                                     "3.00† | 9.00† | 1.50× | 1.50× |   1.5× |    met |"));
  EXPECT_EQ(row_of("1.51x", samples).is_met(), false);
}

TEST(Comparison, RatesAreJudgedAgainstTheHighestPeerOrTheWire) {
  const std::string samples =
      rounds("A", far, {50}, "MB/s") + rounds("B", far, {200}, "MB/s") + rounds("Plait", far, {100}, "MB/s");
  const auto is_met = [&](const std::string& target) { return row_of(target, samples).is_met(); };
  EXPECT_EQ(is_met("0.5x"), true);
  EXPECT_EQ(is_met("1x"), false);
  EXPECT_EQ(is_met("50% of 200"), true);
  EXPECT_EQ(is_met("51% of 200"), false);
  EXPECT_EQ(is_met("at least 100"), true);
  EXPECT_EQ(is_met("under 100"), false);
  EXPECT_THROW(is_met("fast"), Error);
}

TEST(Comparison, NoVerdictWithoutFigures) {
  EXPECT_EQ(row_of("1x", "l,A,9,9,\n" + rounds("Plait", far, {1})).is_met(), std::nullopt);
  EXPECT_EQ(row_of("1x", "l,Plait,9,9,\n" + rounds("A", far, {1})).is_met(), std::nullopt);
  EXPECT_EQ(row_of("1x", rounds("Plait", near, {1}) + rounds("A", far, {9})).is_met(), std::nullopt);
  EXPECT_TRUE(compare_one("1x", "l,Plait,9,9,").rows.empty());
}

TEST(NearAndFar, EachMeetsItsLikeAndTheMeanIsGeometric) {
  const std::string samples = rounds("Plait", near, {1}) + rounds("Plait", far, {4}) +
                              rounds("A", near, {2}) + rounds("A", far, {99}) + rounds("B", near, {9}) +
                              rounds("B", far, {32});
  EXPECT_THAT(
      format_markdown(compare_one("4x", samples)),
      HasSubstr("| a case, µs | near  |      1 |  1.00 | 2.00 | 9.00 | 2.00× | 4.00× |     4× |    met |\n"
                "|          |            | far   |      1 |  4.00 | 99.0 | 32.0 | 8.00× |       |"));
  EXPECT_EQ(row_of("4.01x", samples).is_met(), false);
}

TEST(NearAndFar, AGainAtOneDistanceHidesNoLossAtTheOther) {
  const std::string samples = rounds("Plait", near, {10}) + rounds("A", near, {9}) +
                              rounds("Plait", far, {10}) + rounds("A", far, {90});
  EXPECT_EQ(row_of("1.2x", samples).is_met(), false);
  EXPECT_EQ(row_of("0.91x", samples).is_met(), false);
  EXPECT_EQ(row_of("0.9x", samples).is_met(), true);
  EXPECT_EQ(row_of("under 5", rounds("Plait", near, {1}) + rounds("Plait", far, {5})).is_met(), false);
}

TEST(NearAndFar, RoundsThatChangedAreDropped) {
  const std::string changed = rounds("Plait", moved, {7, 7}) + rounds("Plait", "400,40", {7, 7});
  const Row row = row_of("2x", changed + rounds("Plait", far, {1}) + rounds("A", far, {2}));
  EXPECT_EQ(row.against_peers().ratio(), 2);
  EXPECT_THAT(format_markdown(compare_one("under 9", changed)), HasSubstr("| moved |      0 |"));
  EXPECT_EQ(row_of("under 9", changed).is_met(), std::nullopt);
}

TEST(NearAndFar, ADistanceWithFewRoundsIsShownButNotCounted) {
  const std::string samples = rounds("Plait", far, {1, 1, 1}) + rounds("A", far, {2, 2, 2}) +
                              rounds("Plait", near, {5, 5, 5}) + rounds("A", near, {1, 1});
  EXPECT_EQ(row_of("2x", samples).is_met(), true);
  EXPECT_THAT(format_markdown(compare_one("2x", samples)), HasSubstr("| near  |    (2) |  5.00 |"));
  EXPECT_EQ(row_of("2x", samples + rounds("A", near, {1})).is_met(), false);
}

TEST(NearAndFar, ADistanceThatTheBestPeerMissedIsNotCounted) {
  const Row row =
      row_of("1x", rounds("Plait", near, {1}) + rounds("Plait", far, {1}) + rounds("A", far, {2, 2}) +
                       rounds("B", near, {50}) + rounds("B", far, {50}));
  EXPECT_EQ(row.against_peers().ratio(), 2);
}

TEST(Baseline, MarksWhatIsOverFivePercentSlower) {
  const auto is_slower = [](double own, double baseline, std::string_view unit) {
    return row_of("1x", rounds("Plait", far, {own}, unit) + rounds("Baseline", far, {baseline}, unit))
        .is_slower_than_baseline();
  };
  EXPECT_EQ(is_slower(104.9, 100, "us"), false);
  EXPECT_EQ(is_slower(105.1, 100, "us"), true);
  EXPECT_EQ(is_slower(96, 100, "MB/s"), false);
  EXPECT_EQ(is_slower(95, 100, "MB/s"), true);
  EXPECT_EQ(is_slower(80, 90, "%"), true);
  EXPECT_EQ(is_slower(0, 0, "%"), false);
}

TEST(Baseline, ALossInTooFewRoundsLeavesTheVerdictOpen) {
  const std::string level =
      rounds("Plait", far, {1, 1, 1}) + rounds("Baseline", far, {1, 1, 1}) + rounds("Baseline", near, {1});
  EXPECT_EQ(row_of("1x", level + rounds("Plait", near, {2})).is_slower_than_baseline(), std::nullopt);
  EXPECT_EQ(row_of("1x", level + rounds("Plait", near, {1})).is_slower_than_baseline(), false);
}

TEST(Baseline, IsNoPeerAndHasItsOwnTable) {
  const std::string samples = rounds("Plait", near, {9, 10, 11, 10}) +
                              rounds("Baseline", near, {8, 9, 7, 8}) + rounds("Plait", far, {10, 9, 11}) +
                              rounds("Baseline", far, {50, 50, 50});
  const std::string alone = format_markdown(compare_one("1x", samples));
  EXPECT_THAT(alone, HasSubstr("| near  |      4 |  10.0 |     8.00 | 0.80× |   ±0% | 2.00× | **slower** |"));
  EXPECT_THAT(alone, HasSubstr("| far   |      3 |  10.0 |     50.0 | 5.00× |  ±18% |"));
  EXPECT_THAT(alone, HasSubstr("`--add --rows l/t:1K`"));
  EXPECT_THAT(alone, Not(HasSubstr("Targets met")));
  const Comparison with_peer = compare_one("3x", samples + rounds("A", far, {30}));
  EXPECT_THAT(format_markdown(with_peer), HasSubstr("Targets met: 1 of 1"));
  EXPECT_THAT(draw_comparison(with_peer), HasSubstr("3.00×"));
}

TEST(Baseline, ARowWithoutFiguresDoesNotPass) {
  EXPECT_THAT(format_markdown(compare_one("1x", rounds("Plait", near, {1}) + rounds("Baseline", far, {1}))),
              HasSubstr("**unknown**"));
}

}  // namespace
}  // namespace plait::bench
