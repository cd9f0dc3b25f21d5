#pragma once

namespace plait {

// Takes each signal of a crash that has no handler, and gives the calling thread a stack for signals if it
// has none. A crash then sends its frames' addresses to the daemon, or prints them if there is none, and ends
// the process as it would have. This also tells the daemon which process runs MPI. Under mpirun, most
// programs have the handler from when the library is loaded.
void watch_for_crashes();
void set_rank_for_crashes(int rank);

}  // namespace plait
