// A layout's addresses as numbers, for another process to copy by. Elements are left out. The length follows
// the arguments of the datatype's constructors, never the amount of data.
#pragma once

#include <span>
#include <vector>

#include "datatype/layout.hpp"

namespace plait {

std::vector<Count> describe_layout(const Layout& layout);

// A layout of bytes with the same size, extent and addresses. Throws if the description makes no sense.
LayoutPtr layout_from(std::span<const Count> description);

}  // namespace plait
