#include "launcher/start/ssh_config.hpp"

#include <fnmatch.h>
#include <glob.h>

#include <algorithm>
#include <filesystem>
#include <fstream>

#include "base/text.hpp"
#include "launcher/plan/ssh_arguments.hpp"
#include "launcher/system/paths.hpp"

namespace plait {
namespace {

// ssh allows 16, but a file that includes itself several times would then take long to be refused.
constexpr int deepest_ssh_include = 4;

std::vector<std::string> files_matching(const std::string& pattern) {
  glob_t found{};
  std::vector<std::string> paths;
  if (glob(pattern.c_str(), 0, nullptr, &found) == 0)
    paths.assign(found.gl_pathv, found.gl_pathv + found.gl_pathc);
  globfree(&found);
  return paths;
}

bool host_line_applies(const std::vector<std::string>& patterns, const std::string& host) {
  bool applies = false;
  for (const std::string& pattern : patterns) {
    const bool is_negated = pattern.starts_with('!');
    if (fnmatch(pattern.c_str() + (is_negated ? 1 : 0), host.c_str(), 0) != 0) continue;
    if (is_negated) return false;
    applies = true;
  }
  return applies;
}

}  // namespace

SshConfigLine parse_ssh_config_line(std::string_view line) {
  line = trim(line);
  const std::size_t keyword_end = std::min(line.find_first_of(" \t="), line.size());
  const std::size_t value_start = std::min(line.find_first_not_of(" \t=", keyword_end), line.size());
  std::vector<std::string> arguments = split_quoted(line.substr(value_start));
  arguments.erase(std::ranges::find_if(arguments, [](auto& word) { return word.starts_with('#'); }),
                  arguments.end());
  return {lower_case(line.substr(0, keyword_end)), std::move(arguments)};
}

void SshConfig::read_usual_files() {
  read(home_ + "/.ssh/config");
  read("/etc/ssh/ssh_config", "/etc/ssh", {}, 0);
}

void SshConfig::read(const std::string& path, const std::string& include_folder,
                     std::vector<Patterns> conditions, int depth) {
  // What is read from a pipe would be missing for ssh.
  if (std::error_code error; depth > deepest_ssh_include || !std::filesystem::is_regular_file(path, error))
    return;
  conditions.push_back({"*"});
  std::ifstream file(path);
  for (std::string text; std::getline(file, text);) {
    SshConfigLine line = parse_ssh_config_line(text);
    if (line.arguments.empty() || line.keyword.starts_with('#')) continue;
    if (line.keyword == "host") {
      conditions.back() = std::move(line.arguments);
    } else if (line.keyword == "match") {
      conditions.back() = {"*"};
    } else if (line.keyword == "include") {
      for (const std::string& name : line.arguments) {
        const std::string pattern =
            name.starts_with("~/") ? home_ + name.substr(1) : resolve_path(include_folder, name);
        for (const std::string& included : files_matching(pattern))
          read(included, include_folder, conditions, depth + 1);
      }
    } else {
      entries_.push_back({std::move(line.keyword), lower_case(line.arguments.front()), conditions});
    }
  }
}

std::optional<std::string> SshConfig::value(std::string_view keyword, std::string_view host) const {
  const auto applies = [name = std::string(host)](const Patterns& line) {
    return host_line_applies(line, name);
  };
  for (const Entry& entry : entries_) {
    if (entry.keyword == keyword && std::ranges::all_of(entry.conditions, applies)) return entry.value;
  }
  return std::nullopt;
}

}  // namespace plait
