#pragma once

#include "datatype/layout.hpp"

namespace plait {

// The elements of one item of `signature`, lying where the region says. Both have the same packed size.
LayoutPtr relocated(const Layout& signature, const Region& region);

}  // namespace plait
