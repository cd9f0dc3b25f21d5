#pragma once

#include <string_view>
#include <vector>

#include "base/environment.hpp"

namespace plait {

// The ranks that read mpirun's standard input.
class StdinRanks {
 public:
  // If there are several, this variable of the job lists them.
  static constexpr std::string_view variable = "PLAIT_JOB_STDIN_RANKS";

  // From `all`, or a list such as `0,2-4`. Throws, naming `what`, on anything else.
  StdinRanks(std::string_view list, std::string_view what);
  static StdinRanks of_job(int stdin_rank, const Environment& environment);

  bool contains(int rank) const;
  bool are_several() const;
  // The highest rank that the list spells out.
  int highest_named() const { return highest_named_; }

 private:
  struct Range {
    int first;
    int last;
  };

  std::vector<Range> ranges_;
  int highest_named_ = -1;
};

}  // namespace plait
