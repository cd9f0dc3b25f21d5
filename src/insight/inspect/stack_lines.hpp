// Which frames are worth a line.
#pragma once

#include <span>

#include "insight/inspect/symbols.hpp"

namespace plait::insight {

// Both leave out what comes before main, count a recursion, and cut the middle out of a long stack.
Stack describe_stack(Symbols& symbols, std::span<const Frame> frames);
// An MPI call is one line here, so that ranks in the same call have the same stack.
Stack describe_stack_outside_mpi(Symbols& symbols, std::span<const Frame> frames);

}  // namespace plait::insight
