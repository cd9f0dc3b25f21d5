#pragma once

#include <span>

#include "benchmarks/common/temporary_file.hpp"
#include "benchmarks/measure/test.hpp"

namespace plait::bench {

// A new, empty file that all ranks of a team see. It uses POSIX calls only, and so can judge a library's
// MPI-IO.
class ScratchFile {
 public:
  explicit ScratchFile(const Context& context);
  ~ScratchFile();

  const char* path() const { return file_.path(); }

  // The file is cut into equal slices, one for each rank in order. All ranks call these together.
  void write_own_slice(std::span<const std::byte> slice) const;
  void read_own_slice(std::span<std::byte> slice) const;

 private:
  void require_on_all_ranks() const;

  Team team_;
  TemporaryFile file_;  // on every rank, since one that finds a fault ends the others without warning
};

}  // namespace plait::bench
