#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace plait {

// What OpenSSH's configuration files set. `ssh -G` would tell exactly, but costs a process for each host.
class SshConfig {
 public:
  explicit SshConfig(std::string home) : home_(std::move(home)) {}

  // As after -F. A file that cannot be read sets nothing.
  void read(const std::string& path) { read(path, home_ + "/.ssh", {}, 0); }
  // The user's file, and then the system's.
  void read_usual_files();

  // The first that applies to `host`, in lower case as `keyword` must be. Every `Match` counts as met.
  std::optional<std::string> value(std::string_view keyword, std::string_view host) const;

 private:
  using Patterns = std::vector<std::string>;  // of one `Host` line

  struct Entry {
    std::string keyword;
    std::string value;
    std::vector<Patterns> conditions;  // its own block's, and those of the blocks that include its file
  };

  void read(const std::string& path, const std::string& include_folder, std::vector<Patterns> conditions,
            int depth);

  std::string home_;
  std::vector<Entry> entries_;
};

struct SshConfigLine {
  std::string keyword;  // in lower case; empty for a blank line
  std::vector<std::string> arguments;
};

// "Keyword value" or "Keyword=value", in a file or after -o.
SshConfigLine parse_ssh_config_line(std::string_view line);

}  // namespace plait
