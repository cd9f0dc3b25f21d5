#pragma once

#include <string>

namespace plait {

// The top of the installed tree, or the build tree, that this code was loaded from.
std::string own_prefix();

}  // namespace plait
