// What is done to an open file, other than moving data. Collectives::run runs these.
#pragma once

#include "io/file.hpp"

namespace plait::io {

enum class Whence : std::uint8_t { start, current, end };

// These are collective, on the file's communicator. What fails on one rank fails on all.
coll::Task set_size(coll::Call& call, File* file, Count size);
coll::Task preallocate(coll::Call& call, File* file, Count size);
coll::Task set_atomicity(coll::Call& call, File* file, bool is_atomic);
coll::Task seek_shared(coll::Call& call, File* file, Count offset, Whence whence);
// The address that the shared pointer has reached, once all ranks have come.
coll::Task find_shared_address(coll::Call& call, File* file, Count* address);

// These need no other rank's call. Any communicator of this rank alone will do for them.
coll::Task sync(coll::Call& call, File* file);
coll::Task find_size(coll::Call& call, File* file, Count* size);
coll::Task seek(coll::Call& call, File* file, Count offset, Whence whence);
coll::Task find_shared_position(coll::Call& call, File* file, Count* position);

}  // namespace plait::io
