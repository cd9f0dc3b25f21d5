#pragma once

#include "base/foreign_reader.hpp"

namespace plait {

struct ForeignVariable {
  std::string_view names;  // separated by blanks; a name in lower case is an MCA parameter
  std::string_view help;
};

// Every variable that map_foreign_transports honours.
std::span<const ForeignVariable> foreign_transport_variables();

// Turns other libraries' choice of fabrics, interfaces and ports into Plait's settings.
void map_foreign_transports(ForeignReader& reader);

}  // namespace plait
