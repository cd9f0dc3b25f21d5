#include "base/available_memory.hpp"

#include <algorithm>
#include <fstream>
#include <map>

#include "base/text.hpp"

namespace plait {
namespace {

using Figures = std::map<std::string, std::uint64_t>;

// Of a file whose lines begin with a name and a number. It is empty if there is no such file.
Figures read_figures(const std::string& path) {
  Figures figures;
  std::ifstream file(path);
  for (std::string line; std::getline(file, line);) {
    const std::vector<std::string> words = split(line, ": ");
    if (words.size() >= 2) figures[words[0]] = parse_number<std::uint64_t>(words[1]).value_or(0);
  }
  return figures;
}

std::uint64_t room_under(std::uint64_t limit, std::uint64_t used) { return limit - std::min(limit, used); }

// Cached files give way, so only the other pages count as used.
std::uint64_t room_in_version_2(const std::string& mount, std::string group) {
  std::uint64_t room = UINT64_MAX;
  for (;; group.resize(group.rfind('/'))) {
    if (std::uint64_t limit = 0; std::ifstream(mount + group + "/memory.max") >> limit) {
      Figures used = read_figures(mount + group + "/memory.stat");
      room = std::min(room, room_under(limit, used["anon"] + used["shmem"]));
    }
    if (!group.starts_with('/')) return room;
  }
}

std::uint64_t room_in_version_1(const std::string& folder) {
  Figures figures = read_figures(folder + "/memory.stat");
  const auto limit = figures.find("hierarchical_memory_limit");
  if (limit == figures.end()) return UINT64_MAX;
  return room_under(limit->second, figures["total_rss"] + figures["total_shmem"]);
}

}  // namespace

std::uint64_t available_memory(const std::string& root) {
  Figures host = read_figures(root + "/proc/meminfo");
  std::uint64_t room = host.empty() ? UINT64_MAX : (host["MemAvailable"] + host["SwapFree"]) << 10;
  const std::string mount = root + "/sys/fs/cgroup";
  std::ifstream groups(root + "/proc/self/cgroup");
  for (std::string number, controllers, group; std::getline(groups, number, ':') &&
                                               std::getline(groups, controllers, ':') &&
                                               std::getline(groups, group);) {
    if (controllers.empty()) room = std::min(room, room_in_version_2(mount, group));
    if (controllers == "memory") room = std::min(room, room_in_version_1(mount + "/memory" += group));
  }
  return room;
}

}  // namespace plait
