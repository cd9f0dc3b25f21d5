// A system call for each short run is slow, and on one host the ranks' calls wait for each other. Stores into
// a mapping of the file do not, and unlike sieving they leave the gaps alone.
#pragma once

#include "datatype/shape.hpp"
#include "io/stored_file.hpp"

namespace plait::io {

bool pays_to_map(const FileSystem& system, const Region& region);

// Writes packed `data` to an ascending region, and returns how much of it. It stops early where a mapping
// does not work. Plain writes then do the rest, or find the cause.
Count write_by_mapping(const StoredFile& file, const Region& region, const std::byte* data);

}  // namespace plait::io
