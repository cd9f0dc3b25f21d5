#pragma once

#include "base/foreign_reader.hpp"

namespace plait {

// Turns other libraries' choice of fabrics, interfaces and ports into Plait's settings.
void map_foreign_transports(ForeignReader& reader);

}  // namespace plait
