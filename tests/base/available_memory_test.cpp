#include "base/available_memory.hpp"

#include <gtest/gtest.h>

#include <filesystem>
#include <fstream>

namespace plait {
namespace {

// A tree with the files that Linux shows.
class AvailableMemory : public testing::Test {
 protected:
  AvailableMemory() {
    write("/proc/meminfo", "MemTotal:  9000 kB\nMemAvailable:    1000 kB\nSwapFree:  24 kB\n");
  }
  ~AvailableMemory() override { std::filesystem::remove_all(root); }

  void write(const std::string& path, const char* text) const {
    std::filesystem::create_directories(std::filesystem::path(root + path).parent_path());
    std::ofstream(root + path) << text;
  }

  const std::string root = testing::TempDir() + "available-memory-" + std::to_string(getpid());
};

TEST_F(AvailableMemory, IsTheHostsWithoutALimit) {
  write("/proc/self/cgroup", "0::/\n");
  EXPECT_EQ(available_memory(root), 1 << 20);
}

TEST_F(AvailableMemory, KeepsWithinTheLimitOfAnOuterGroup) {
  write("/proc/self/cgroup", "0::/job/step\n");
  write("/sys/fs/cgroup/job/step/memory.max", "max\n");
  write("/sys/fs/cgroup/job/memory.max", "5000\n");
  write("/sys/fs/cgroup/job/memory.stat", "anon 1000\nfile 3000\nshmem 500\n");
  EXPECT_EQ(available_memory(root), 3500);
}

TEST_F(AvailableMemory, KeepsWithinALimitOfVersion1) {
  write("/proc/self/cgroup", "5:cpuset:/other\n4:memory:/job\n");
  write("/sys/fs/cgroup/memory/job/memory.stat", "hierarchical_memory_limit 5000\ntotal_rss 6000\n");
  EXPECT_EQ(available_memory(root), 0);
}

}  // namespace
}  // namespace plait
