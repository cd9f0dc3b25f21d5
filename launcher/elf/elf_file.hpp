#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "base/environment.hpp"

namespace plait {

// What a program or library asks of the dynamic loader. All is empty for a static program.
struct ElfFile {
  std::string path;
  std::vector<std::string> needed;
  // Folders, with $ORIGIN filled in. An RPATH beats LD_LIBRARY_PATH, and holds for the libraries that this
  // file needs too; a RUNPATH does neither. The loader ignores the RPATH of a file with both, as is done
  // here.
  std::vector<std::string> rpath;
  std::vector<std::string> runpath;
};

// No value for a file that is missing, damaged, or not 64-bit ELF, such as a script.
std::optional<ElfFile> read_elf(const std::string& path);

struct DynamicSymbols {
  std::vector<std::string> imported;  // with the objects that a program copies, and without weak references
  std::vector<std::string> defined;
};

DynamicSymbols dynamic_symbols(const std::string& path);

// The MPI library whose code is in a file. A profiler and a set of serial stubs are none.
enum class MpiInside : std::uint8_t { none, plait, another };
MpiInside mpi_inside(const std::string& path);

struct Dependency {
  std::string name;
  std::string path;  // empty: missing, or known only to the loader's cache
};

// The libraries that `program` needs, and those that they need, as found through RPATH, LD_LIBRARY_PATH,
// RUNPATH and the system's folders. Nothing is run. What a library needs is left out if `follows` gives false
// for its name.
std::vector<Dependency> dependencies_of(const ElfFile& program, const Environment& environment,
                                        const std::function<bool(std::string_view)>& follows = nullptr);

}  // namespace plait
