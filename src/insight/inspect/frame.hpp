#pragma once

#include <elfutils/libdwfl.h>

#include <cstdint>
#include <memory>
#include <string>

namespace plait::insight {

struct Frame {
  std::string module;  // as its process knows it; empty if the address is in none
  std::uint64_t offset = 0;
  std::string build_id;  // in hex; may be empty
  std::string file;      // where this process finds the module
};

using DwflSession = std::unique_ptr<Dwfl, void (*)(Dwfl*)>;

std::string build_id_of(Dwfl_Module* module);

}  // namespace plait::insight
