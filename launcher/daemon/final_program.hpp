#pragma once

#include "launcher/elf/elf_file.hpp"
#include "launcher/system/children.hpp"

namespace plait {

// What a rank's command runs, seen through such prefixes as `numactl` and `env`.
struct FinalProgram {
  std::optional<ElfFile> file;       // no value for a script
  bool has_no_variables = false;     // after `env -i`
  bool has_loader_variable = false;  // a prefix sets or unsets one
  bool is_in_container = false;      // and so unknown
};

FinalProgram final_program_of(const ProcessSpec& command);

}  // namespace plait
