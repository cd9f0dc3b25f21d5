#pragma once

#include <string>
#include <vector>

namespace plait {

// The words that go before a daemon's command, so that it finds the libraries that mpirun has found through
// LD_LIBRARY_PATH. Most jobs need none. They are plain words, since a wrapper of ssh may add shells of its
// own.
std::vector<std::string> own_libraries_prefix(const std::string& executable);

}  // namespace plait
