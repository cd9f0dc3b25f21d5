#include "base/cpu_quota.hpp"

#include <fcntl.h>

#include <algorithm>

#include "base/file_descriptor.hpp"
#include "base/text.hpp"

namespace plait {
namespace {

// Empty if there is no such file. Every rank does this in MPI_Init, where streams would cost too much.
std::string cgroup_text(const std::string& path) {
  const FileDescriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  char bytes[4096];
  const ssize_t length = file ? read(file.get(), bytes, sizeof bytes) : 0;
  return {bytes, static_cast<std::size_t>(std::max<ssize_t>(length, 0))};
}

// Zero for "max" and "-1", which mean no limit.
double cgroup_microseconds(std::string_view text) {
  return static_cast<double>(parse_number<std::uint64_t>(trim(text)).value_or(0));
}

double share_of_period(double quota, double period) {
  return quota > 0 && period > 0 ? quota / period : no_cpu_quota;
}

double quota_in_version_2(const std::string& folder) {
  const std::vector<std::string> words = split(cgroup_text(folder + "/cpu.max"), " ");
  if (words.size() != 2) return no_cpu_quota;
  return share_of_period(cgroup_microseconds(words[0]), cgroup_microseconds(words[1]));
}

double quota_in_version_1(const std::string& folder) {
  const double quota = cgroup_microseconds(cgroup_text(folder + "/cpu.cfs_quota_us"));
  if (quota == 0) return no_cpu_quota;
  return share_of_period(quota, cgroup_microseconds(cgroup_text(folder + "/cpu.cfs_period_us")));
}

// A container may have its own group mounted as the top one, while the path to it is still the host's.
double least_quota_above(const std::string& mount, std::string_view group,
                         double (*quota_in)(const std::string&)) {
  double least = quota_in(mount);
  for (; group.size() > 1 && group.starts_with('/'); group = group.substr(0, group.rfind('/')))
    least = std::min(least, quota_in(mount + std::string(group)));
  return least;
}

}  // namespace

double cpu_quota(const std::string& root) {
  const std::string mount = root + "/sys/fs/cgroup";
  // Lines read "4:cpu,cpuacct:/group". That of version 2 is "0::/group", and comes last.
  for (const std::string& line : split(cgroup_text(root + "/proc/self/cgroup"), "\n")) {
    const std::string_view entry = std::string_view(line).substr(line.find(':') + 1);
    const std::string controllers(entry.substr(0, entry.find(':')));
    const std::string_view group = entry.substr(entry.find(':') + 1);
    if (controllers.empty()) return least_quota_above(mount, group, quota_in_version_2);
    if (std::ranges::count(split(controllers, ","), "cpu") > 0)
      return least_quota_above(mount + "/cpu", group, quota_in_version_1);
  }
  return no_cpu_quota;
}

}  // namespace plait
