#pragma once

// Defines a common block. A Fortran program has its own, which takes the place of this one when it is loaded.
// NOLINTBEGIN(bugprone-macro-parentheses): `name` is declared
#define PLAIT_COMMON_BLOCK_OF(Type, name, entries)                                \
  extern "C" {                                                                    \
  [[gnu::visibility("default"), gnu::weak, gnu::aligned(32)]] Type name[entries]; \
  }
// NOLINTEND(bugprone-macro-parentheses)
#define PLAIT_COMMON_BLOCK(name, integers) PLAIT_COMMON_BLOCK_OF(int, name, integers)

namespace plait::fortran {

// The addresses of Fortran's special arguments. Each interface's common_blocks.hpp defines `sentinels`,
// and `f08_sentinels` for mpi_f08.
struct Sentinels {
  void* bottom;
  void* in_place;
  void* buffer_automatic;
  void* status_ignore;
  void* statuses_ignore;
  void* errcodes_ignore;
  void* unweighted;
  void* weights_empty;
  void* argv_null;
  void* argvs_null;
};

}  // namespace plait::fortran
