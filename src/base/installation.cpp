#include "base/installation.hpp"

#include <dlfcn.h>

#include <filesystem>

namespace plait {

// This code runs from bin/PROGRAM, lib/libmpi_abi.so or lib/plait/INTERFACE/libmpi.so.
std::string own_prefix() {
  Dl_info self{};
  dladdr(reinterpret_cast<void*>(&own_prefix), &self);
  const bool is_library = std::filesystem::path(self.dli_fname).filename().native().starts_with("lib");
  const auto above = std::filesystem::weakly_canonical(is_library ? self.dli_fname : "/proc/self/exe")
                         .parent_path()
                         .parent_path();
  const bool is_in_lib = is_library && above.filename() == "plait" && above.parent_path().filename() == "lib";
  return is_in_lib ? above.parent_path().parent_path() : above;
}

}  // namespace plait
