// The study of docs/collectives.md, at the sizes that take little time. Its times are virtual.

#include <gtest/gtest.h>

#include "tests/collectives/study.hpp"
#include "tests/engine/traffic.hpp"

namespace plait::coll {
namespace {

TEST(ChosenAlgorithms, AreNearTheBestAndHaveNoCliffs) {
  std::vector<Finding> findings;
  for (const int hosts : {1, 2, 3, 4, 5, 8, 9}) {
    if (test::is_sanitized && hosts > 2) break;  // which changes no virtual time
    std::vector<Finding> found = time_choices(hosts * ranks_per_host, ranks_per_host, {8, 13'824});
    if (hosts == 1 || hosts == 4) try_rivals(found, ranks_per_host);
    findings.insert(findings.end(), found.begin(), found.end());
  }
  for (const Finding& each : findings) {
    SCOPED_TRACE(testing::Message() << name_of(each.collective) << " of " << each.bytes << " on "
                                    << each.ranks);
    EXPECT_LE(each.regret(), 1.15) << each.best_rival;
    EXPECT_LE(cliff_at(each, findings), 1.2);
  }
}

}  // namespace
}  // namespace plait::coll
