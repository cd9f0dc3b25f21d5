#pragma once

#include <cstddef>

namespace plait::audit {

// With an audit library, glibc lays out the threads' static storage before it has seen the program's
// libraries (its bug 31991). Theirs must then fit a reserve of under 2 KiB, and jemalloc's or
// ThreadSanitizer's does not. Only a tunable that is read at exec enlarges the reserve. So the process starts
// again with that, before any of its code has run.
class StaticTls {
 public:
  // Takes what a restart has added out of the `variables`, so that the program sees none of it.
  void begin(char** arguments, char** variables);
  // For each library that the program starts with. Does not return if the process starts again.
  void make_room_for(const char* library);

 private:
  void restart() const;

  char** arguments_ = nullptr;
  char** variables_ = nullptr;
  const char* executed_file_ = nullptr;
  bool can_restart_ = false;
  std::size_t added_ = 0;  // to the reserve, by the last restart
  std::size_t needed_ = 0;
};

}  // namespace plait::audit
