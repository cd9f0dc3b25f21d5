// How ranks, daemons and mpirun use plait-inspect, the program that reads stacks and debug information. As a
// process of its own, it can neither slow their start, nor stall or crash them.
#pragma once

#include <sys/types.h>

#include <cstdint>
#include <string>
#include <tuple>
#include <vector>

#include "base/clock.hpp"
#include "base/file_descriptor.hpp"

namespace plait {

// A line for each frame, the innermost first.
using Stack = std::vector<std::string>;

struct RankProcesses {
  pid_t started = 0;               // by the daemon; it may be a wrapper
  std::vector<pid_t> started_mpi;  // as they number themselves, the earliest first
};

struct ProcessStacks {
  pid_t process = 0;
  std::vector<Stack> threads;  // the main one, and then each different stack of the others
};

inline auto members(RankProcesses& m) { return std::tie(m.started, m.started_mpi); }
inline auto members(ProcessStacks& m) { return std::tie(m.process, m.threads); }

// One run of plait-inspect. A request is a vector, and so is its answer, item for item. A rough answer may
// come before the full one, in case the time runs out.
class Inspection {
 public:
  enum class Task : std::uint8_t {
    name_stacks,    // from a Stack of code places to one of functions, files and lines
    read_stacks,    // from RankProcesses to ProcessStacks
    name_sites,     // from a code place to its function, file and line
    print_profile,  // from the ProfileCopy of each rank of a job to its screen
  };
  // The program ends itself then.
  static constexpr std::chrono::seconds time_limit{10};

  // Throws if the program does not start.
  Inspection(Task task, std::string_view request);

  int descriptor() const { return output_.get(); }
  // For when that is readable. Returns false at the end.
  bool read_more();
  // Reads to the end, and reaps the process.
  void await_end();
  // The last one. Throws, with the cause, if there is none.
  std::string answer() const;

 private:
  std::string program_;
  Instant began_ = Clock::now();
  pid_t process_ = 0;
  FileDescriptor output_;
  std::string bytes_;
};

}  // namespace plait
