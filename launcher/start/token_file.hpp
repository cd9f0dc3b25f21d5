#pragma once

#include "base/environment.hpp"
#include "base/file_descriptor.hpp"
#include "base/secret.hpp"

namespace plait {

// Where a scheduler's remote shell may not pass standard input on, the launch token waits in a file
// that only the user can read. The file goes when this object does, even if mpirun is killed.
class TokenFile {
 public:
  TokenFile(const Secret& token, const Environment& environment, const std::string& directory);
  ~TokenFile() { unlink(path_.c_str()); }

  const std::string& path() const { return path_; }

 private:
  std::string path_;
  FileDescriptor janitor_;  // a pipe to a process that removes the file when the pipe closes
};

// The daemon's side. An empty `path` stands for standard input.
Secret read_token(const std::string& path);

}  // namespace plait
