#pragma once

#include <string_view>

namespace plait {

// Whether the program, or a library that it has loaded, needs a symbol that begins like this. Case does not
// matter, so that Fortran's spellings count.
bool process_imports(std::string_view prefix);
// Likewise, without the libraries.
bool executable_imports(std::string_view prefix);

}  // namespace plait
