#pragma once

#include <string>

namespace plait::bench {

// Makes an empty file with a name of its own, and returns its absolute path.
std::string make_unique_file(const std::string& folder);

// Removes a file at the end of its scope, or sooner if SIGHUP, SIGINT or SIGTERM ends the process. A process
// can have one at a time.
class TemporaryFile {
 public:
  explicit TemporaryFile(std::string path);
  TemporaryFile(const TemporaryFile&) = delete;
  TemporaryFile& operator=(const TemporaryFile&) = delete;
  ~TemporaryFile();

  const char* path() const { return path_.c_str(); }

 private:
  std::string path_;
};

}  // namespace plait::bench
