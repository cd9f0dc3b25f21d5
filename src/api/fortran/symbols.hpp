#pragma once

#include <mpi.h>

#include <new>

#include "own_wrappers.inc"

// Exports another name for the C function `target`. It is weak, so that a profiler can replace it. Only the
// assembler sees the name, which may be a macro of mpi.h.
#define PLAIT_ALIAS(name, target)                     \
  extern "C" [[gnu::visibility("default"), gnu::weak, \
               gnu::alias(#target)]] decltype(target) alias_##name __asm__(#name);

// Begins a wrapper that is written by hand, and exports it in every spelling. The body sees the arguments by
// the names in functions.txt, each as a pointer; `ierror`; and NAME_length for each string.
#define PLAIT_FORTRAN(name) PLAIT_FORTRAN_##name

namespace plait::fortran {

// For a wrapper that cannot convert its arguments. Calls the handler of `comm`, or of MPI_COMM_WORLD if that
// is null, and returns the code.
[[gnu::cold]] MPI_Fint report_no_memory(const MPI_Fint* comm);

}  // namespace plait::fortran
