#include <gtest/gtest.h>

#include "transports/tcp/path_table.hpp"

namespace plait::tcp {
namespace {

Instant at_second(int second) { return Instant(std::chrono::seconds(second)); }

PathRecord* record_to(const PathTable& table, int host) {
  IpAddress to = *IpAddress::parse("10.0.0.0");
  to.octets[14] = host / 256;
  to.octets[15] = host % 256;
  return table.record_of(*IpAddress::parse("10.1.0.1"), to);
}

TEST(Paths, HaveOneRecordForAllRanksOfAHost) {
  const PathTable first(100);
  PathTable second(100);
  second.join(first.locator());
  for (int host = 1; host <= 400; ++host) record_to(first, host)->heard.advance_to(at_second(host));
  for (int host = 1; host <= 400; ++host) EXPECT_EQ(record_to(second, host)->heard.get(), at_second(host));
}

TEST(Paths, GoWithoutARecordWhenTheTableIsFull) {
  const PathTable table(1);
  for (int host = 1; host <= 2000; ++host) record_to(table, host);
  EXPECT_EQ(record_to(table, 2001), nullptr);
  EXPECT_NE(record_to(table, 1), nullptr);
}

TEST(Paths, DieOfMissesInARowAndLiveByAnyLaterPacket) {
  PathRecord path;
  path.heard.advance_to(at_second(10));
  path.miss(at_second(9), 3);
  EXPECT_FALSE(path.is_in_doubt()) << "a rank that was stopped brings old news";
  for (const int second : {12, 13}) path.miss(at_second(second), 3);
  path.heard.advance_to(at_second(14));
  for (const int second : {16, 17}) path.miss(at_second(second), 3);
  EXPECT_TRUE(path.is_in_doubt());
  EXPECT_FALSE(path.is_dead());
  path.miss(at_second(18), 3);
  path.heard.advance_to(at_second(15));
  EXPECT_TRUE(path.is_dead());
  path.heard.advance_to(at_second(17));
  EXPECT_FALSE(path.is_dead());
  EXPECT_FALSE(path.is_in_doubt());
}

TEST(Turns, GoToOneRankAndEndByThemselves) {
  SharedInstant turn;
  EXPECT_TRUE(turn.take_turn(at_second(3), std::chrono::seconds(2)));
  EXPECT_FALSE(turn.take_turn(at_second(4), std::chrono::seconds(2)));
  EXPECT_TRUE(turn.take_turn(at_second(5), std::chrono::seconds(2)));
  for (const int second : {5, 7})
    EXPECT_EQ(turn.book(at_second(4), std::chrono::seconds(2)), at_second(second));
}

}  // namespace
}  // namespace plait::tcp
