#pragma once

#include <sys/types.h>

#include <string>
#include <vector>

namespace plait {

// The children of this process, with the orphans that have fallen to it. Reaps none.
std::vector<pid_t> own_children();

// The processes that a host's ranks have left behind. Ask only once all of those ranks are reaped.
class Leftovers {
 public:
  // A daemon of the ssh tree has other children too. There, only those with `mark` (NAME=VALUE) in their
  // environment count.
  void require_mark(std::string mark) { mark_ = std::move(mark); }

  bool exist();
  // Their commands and those of their descendants, each once.
  std::vector<std::string> names() const;

 private:
  std::vector<pid_t> find() const;

  std::string mark_;
  std::vector<pid_t> last_found_;
};

}  // namespace plait
