// The beginning and the end of a file. Collectives::run runs these, and what fails on one rank fails on all.
#pragma once

#include "io/file.hpp"

namespace plait::io {

// On the program's communicator.
coll::Task open(coll::Call& call, File* file);
// In its place, for a rank with bad arguments.
coll::Task refuse_to_open(coll::Call& call, const Fault& cause);
// On the file's own. It fails if any data was lost since the open, and closes the file all the same.
coll::Task close(coll::Call& call, File* file);

}  // namespace plait::io
