#include "engine/link/frame_log.hpp"

#include <gtest/gtest.h>

namespace plait::test {
namespace {

TEST(FrameLogs, KeepTheirRoomOnlyWithinTheBudget) {
  LogBudget budget;
  std::vector<FrameLog> logs(200, FrameLog(budget));
  for (FrameLog& log : logs) {
    budget.add_log();
    log.append(60'000);
  }
  EXPECT_GT(budget.bytes, 2 * LogBudget::limit);
  for (FrameLog& log : logs) log.drop_oldest();
  EXPECT_LE(budget.bytes, LogBudget::limit);
  EXPECT_GT(budget.bytes, LogBudget::limit / 2);
  EXPECT_LE(logs.size() * budget.acknowledgment_interval, LogBudget::limit);
}

}  // namespace
}  // namespace plait::test
