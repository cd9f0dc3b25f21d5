#pragma once

namespace plait {

// Writes out what the program has left in the buffers of C and of Fortran, since an abort runs no exit
// handler. It returns within two seconds even if a file is locked for good: by another thread, or by an I/O
// statement from within which this one has aborted.
void flush_files_before_abort() noexcept;

}  // namespace plait
