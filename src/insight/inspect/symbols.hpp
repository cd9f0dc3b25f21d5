#pragma once

#include <map>

#include "base/inspection.hpp"
#include "insight/inspect/frame.hpp"

namespace plait::insight {

// Names frames. Each module is read once, however many processes have it.
class Symbols {
 public:
  // Empty if the module has no symbol there, or cannot be read, or is not the one that the process had.
  std::string function_at(const Frame& frame);
  // As "solve at solver.c:12", after a line for each function that is inlined there.
  Stack describe(const Frame& frame);

 private:
  struct Module {
    DwflSession session;
    Dwfl_Module* handle;
  };

  Dwfl_Module* module_of(const Frame& frame);

  std::map<std::string, Module> modules_;
  std::map<std::pair<Dwfl_Module*, std::uint64_t>, std::string> functions_;
  std::map<std::pair<Dwfl_Module*, std::uint64_t>, Stack> lines_;
};

// As "/usr/lib/libm.so.6+0x1f2e".
std::string module_and_offset(const Frame& frame);

}  // namespace plait::insight
