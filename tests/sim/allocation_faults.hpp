// Allocations that fail on request. A program that links the simulator has its operator new.
#pragma once

#include <cstddef>

namespace plait::sim {

// While it lives, allocations are those of this rank. The simulator says so whenever it runs a rank; a test
// does when it calls a rank's engine itself.
class RunningAs {
 public:
  static constexpr int nobody = -1;

  explicit RunningAs(int rank);
  RunningAs(const RunningAs&) = delete;
  ~RunningAs();

 private:
  int outer_;
};

// While it lives, `failures` allocations of the rank in a row throw std::bad_alloc, after `successes` that do
// not. There is no reserve to fall back on, as there is in a real rank.
class AllocationFault {
 public:
  AllocationFault(int rank, long successes, long failures = 1);
  AllocationFault(const AllocationFault&) = delete;
  ~AllocationFault();

  bool has_struck() const { return has_struck_; }
  // For operator new.
  bool strikes(int rank);

 private:
  int rank_;
  long successes_;
  long failures_;
  bool has_struck_ = false;
};

}  // namespace plait::sim
