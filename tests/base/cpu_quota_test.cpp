#include "base/cpu_quota.hpp"

#include <gtest/gtest.h>

#include <filesystem>
#include <fstream>

namespace plait {
namespace {

// A tree with the files that Linux shows.
class CpuQuota : public testing::Test {
 protected:
  ~CpuQuota() override { std::filesystem::remove_all(root); }

  void write(const std::string& path, const char* text) const {
    std::filesystem::create_directories(std::filesystem::path(root + path).parent_path());
    std::ofstream(root + path) << text;
  }

  const std::string root = testing::TempDir() + "cpu-quota-" + std::to_string(getpid());
};

TEST_F(CpuQuota, IsNoneWithoutALimit) {
  EXPECT_EQ(cpu_quota(root), no_cpu_quota);
  write("/proc/self/cgroup", "0::/\n");
  write("/sys/fs/cgroup/cpu.max", "max 100000\n");
  EXPECT_EQ(cpu_quota(root), no_cpu_quota);
  write("/proc/self/cgroup", "1:cpu:/\n0::/\n");
  write("/sys/fs/cgroup/cpu/cpu.cfs_quota_us", "-1\n");
  write("/sys/fs/cgroup/cpu/cpu.cfs_period_us", "100000\n");
  EXPECT_EQ(cpu_quota(root), no_cpu_quota);
}

TEST_F(CpuQuota, IsThatOfAContainer) {
  write("/proc/self/cgroup", "0::/\n");
  write("/sys/fs/cgroup/cpu.max", "150000 100000\n");
  EXPECT_EQ(cpu_quota(root), 1.5);
}

TEST_F(CpuQuota, IsTheLeastOfAllOuterGroups) {
  write("/proc/self/cgroup", "0::/pods/pod:1/container\n");
  write("/sys/fs/cgroup/pods/pod:1/container/cpu.max", "max 100000\n");
  write("/sys/fs/cgroup/pods/pod:1/cpu.max", "100000 50000\n");
  write("/sys/fs/cgroup/pods/cpu.max", "800000 100000\n");
  EXPECT_EQ(cpu_quota(root), 2);
}

TEST_F(CpuQuota, IsFoundInVersion1) {
  write("/proc/self/cgroup", "5:cpuset:/other\n4:cpu,cpuacct:/docker/1f\n0::/\n");
  write("/sys/fs/cgroup/cpu/cpu.cfs_quota_us", "50000\n");
  write("/sys/fs/cgroup/cpu/cpu.cfs_period_us", "100000\n");
  EXPECT_EQ(cpu_quota(root), 0.5);
  write("/sys/fs/cgroup/cpu/docker/cpu.cfs_quota_us", "25000\n");
  write("/sys/fs/cgroup/cpu/docker/cpu.cfs_period_us", "100000\n");
  EXPECT_EQ(cpu_quota(root), 0.25);
}

}  // namespace
}  // namespace plait
