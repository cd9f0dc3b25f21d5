#include "base/host_memory.hpp"

#include <gtest/gtest.h>

namespace plait {
namespace {

TEST(HostMemory, ARankThatJoinsSeesWhatTheFirstStores) {
  HostMemory first(8192);
  HostMemory second(8192);
  ASSERT_TRUE(first.join(first.locator()));
  ASSERT_TRUE(second.join(first.locator()));
  first.bytes()[5000] = std::byte{7};
  EXPECT_EQ(second.bytes()[5000], std::byte{7});
}

TEST(HostMemory, ARankKeepsItsOwnIfTheLocatorNamesAnotherFile) {
  const HostMemory first(8192);
  HostMemory second(8192);
  HostMemory::Locator stale = first.locator();
  stale.inode += 1000;
  EXPECT_FALSE(second.join(stale));
  second.bytes()[0] = std::byte{7};
  EXPECT_EQ(first.bytes()[0], std::byte{0});
}

}  // namespace
}  // namespace plait
