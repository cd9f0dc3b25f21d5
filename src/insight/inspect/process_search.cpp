#include "insight/inspect/process_search.hpp"

#include <dirent.h>
#include <fmt/core.h>

#include <algorithm>
#include <fstream>

#include "base/code_place.hpp"
#include "base/text.hpp"

namespace plait::insight {
namespace {

// In a container, a process may have another id for itself.
pid_t own_id_of(pid_t process) {
  const std::vector<std::string> ids = split(status_field(process, "NSpid"), "\t");
  return ids.empty() ? process : parse_number<pid_t>(ids.back()).value_or(process);
}

bool has_loaded_mpi(pid_t process) {
  std::ifstream maps(fmt::format("/proc/{}/maps", process));
  for (std::string line; std::getline(maps, line);) {
    if (is_in_mpi_library(line)) return true;
  }
  return false;
}

}  // namespace

std::string status_field(pid_t thread, std::string_view name) {
  std::ifstream status(fmt::format("/proc/{}/status", thread));
  for (std::string line; std::getline(status, line);) {
    if (line.starts_with(name) && line[name.size()] == ':')
      return std::string(trim(std::string_view(line).substr(name.size() + 1)));
  }
  return "";
}

std::vector<pid_t> ids_in(const std::string& folder) {
  std::vector<pid_t> ids;
  DIR* entries = opendir(folder.c_str());
  if (entries == nullptr) return ids;
  while (const dirent* entry = readdir(entries)) {
    if (const auto id = parse_number<pid_t>(entry->d_name)) ids.push_back(*id);
  }
  closedir(entries);
  return ids;
}

// Itself first, and then by depth.
std::vector<pid_t> ProcessSearch::family_of(pid_t process) {
  if (children_.empty()) {
    for (const pid_t child : ids_in("/proc")) {
      if (!status_field(child, "State").starts_with('Z'))
        children_[parse_number<pid_t>(status_field(child, "PPid")).value_or(0)].push_back(child);
    }
  }
  std::vector<pid_t> family = {process};
  for (std::size_t index = 0; index < family.size(); ++index) {
    for (const pid_t child : std::exchange(children_[family[index]], {})) family.push_back(child);
  }
  return family;
}

pid_t ProcessSearch::main_process_of(const RankProcesses& rank) {
  if (!rank.started_mpi.empty() && rank.started_mpi.front() == rank.started) return rank.started;
  const std::vector<pid_t> family = family_of(rank.started);
  for (const pid_t id : rank.started_mpi) {
    if (const auto found = std::ranges::find(family, id, own_id_of); found != family.end()) return *found;
  }
  const auto with_mpi = std::find_if(family.rbegin(), family.rend(), has_loaded_mpi);
  return with_mpi != family.rend() ? *with_mpi : family.back();
}

}  // namespace plait::insight
