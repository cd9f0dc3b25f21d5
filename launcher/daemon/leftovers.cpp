#include "launcher/daemon/leftovers.hpp"

#include <dirent.h>
#include <fmt/core.h>
#include <sys/wait.h>

#include <algorithm>
#include <fstream>
#include <map>
#include <set>
#include <sstream>

#include "base/text.hpp"

namespace plait {
namespace {

std::vector<pid_t> all_processes() {
  std::vector<pid_t> processes;
  DIR* folder = opendir("/proc");
  if (folder == nullptr) return processes;
  while (const dirent* entry = readdir(folder)) {
    if (const auto process = parse_number<pid_t>(entry->d_name)) processes.push_back(*process);
  }
  closedir(folder);
  return processes;
}

// waitid() succeeds only for a child, and leaves it unreaped, so that its id cannot pass to another.
bool has_child(idtype_t kind, pid_t process) {
  siginfo_t state{};
  return waitid(kind, process, &state, WEXITED | WNOHANG | WNOWAIT) == 0;
}

bool is_own_child(pid_t process) { return has_child(P_PID, process); }

bool has_in_environment(pid_t process, const std::string& variable) {
  std::ifstream environment(fmt::format("/proc/{}/environ", process));
  for (std::string entry; std::getline(environment, entry, '\0');) {
    if (entry == variable) return true;
  }
  return false;
}

}  // namespace

std::vector<pid_t> own_children() {
  if (!has_child(P_ALL, 0)) return {};
  std::vector<pid_t> children = all_processes();
  std::erase_if(children, std::not_fn(is_own_child));
  return children;
}

std::vector<pid_t> Leftovers::find() const {
  std::vector<pid_t> found = own_children();
  if (!mark_.empty()) std::erase_if(found, [&](pid_t child) { return !has_in_environment(child, mark_); });
  return found;
}

bool Leftovers::exist() {
  if (std::ranges::none_of(last_found_, is_own_child)) last_found_ = find();
  return !last_found_.empty();
}

std::vector<std::string> Leftovers::names() const {
  std::vector<pid_t> family = find();
  if (family.empty()) return {};
  std::map<pid_t, std::string> commands;
  std::map<pid_t, std::vector<pid_t>> children;
  for (const pid_t process : all_processes()) {
    std::string status;  // ID (COMMAND) STATE PARENT ...
    std::getline(std::ifstream(fmt::format("/proc/{}/stat", process)), status, '\0');
    const std::size_t start = status.find('(') + 1;
    const std::size_t end = status.rfind(')');
    char state = 0;
    pid_t parent = 0;
    if (end == status.npos || !(std::istringstream(status.substr(end + 1)) >> state >> parent)) continue;
    if (state != 'Z') commands[process] = status.substr(start, end - start);
    children[parent].push_back(process);
  }
  std::set<std::string> names;
  while (!family.empty()) {
    const pid_t process = family.back();
    family.pop_back();
    if (commands.contains(process)) names.insert(commands[process]);
    for (const pid_t child : std::exchange(children[process], {})) family.push_back(child);
  }
  return {names.begin(), names.end()};
}

}  // namespace plait
