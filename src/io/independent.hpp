#pragma once

#include "io/hints.hpp"
#include "io/portion.hpp"
#include "io/stored_file.hpp"

namespace plait::io {

// The most that one read takes in, gaps and all.
Count sieve_bytes_of(const Hints& hints, const FileSystem& system);

// Moves the portion with this rank's own system calls. It blocks, and throws what they throw.
void move_alone(const StoredFile& file, const Hints& hints, Portion& portion);

}  // namespace plait::io
