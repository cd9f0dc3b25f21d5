#pragma once

#include <span>

#include "benchmarks/measure/scratch_file.hpp"

namespace plait::bench {

// A file that a team has open through MPI-IO. A call that fails throws.
class OpenFile {
 public:
  enum class Access { collective, independent };

  // Throws UnfitSize if the library cannot open the file.
  static void require_support(const Team& team, const ScratchFile& file);

  OpenFile(const Team& team, const ScratchFile& file, int mode);
  OpenFile(const OpenFile&) = delete;
  OpenFile& operator=(const OpenFile&) = delete;
  ~OpenFile();

  // Deals the file's blocks to the ranks in turn, `count` to each.
  void view_alternate_blocks(int count, int length);

  // These begin at the start of the view.
  void write(Access access, std::span<const std::byte> bytes);
  void read(Access access, std::span<std::byte> bytes);

  // Unlike the destructor, this reports a failure.
  void close();

 private:
  Team team_;
  MPI_File handle_ = MPI_FILE_NULL;
};

}  // namespace plait::bench
