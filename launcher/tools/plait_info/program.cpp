// Compares what a program and its libraries import with what Plait's libraries define.

#include <dlfcn.h>
#include <fnmatch.h>
#include <link.h>

#include <algorithm>
#include <map>
#include <set>

#include "base/error.hpp"
#include "base/text.hpp"
#include "launcher/elf/elf_file.hpp"
#include "launcher/system/paths.hpp"
#include "launcher/tools/plait_info/parts.hpp"

namespace plait {
namespace {

using Names = std::set<std::string>;

struct Interface {
  std::string_view title;
  std::string_view folder;
};

constexpr Interface interfaces[] = {{"the interface of MPICH and Intel MPI", "lib/plait/mpich"},
                                    {"the interface of Open MPI", "lib/plait/openmpi"},
                                    {"the MPI 5.0 standard ABI", "lib"}};

constexpr std::initializer_list<std::string_view> unsupported_functions = {
#define PLAIT_MPI_UNSUPPORTED(name, comm, parameters) "MPI_" #name,
#include "plait/mpi_unsupported.h"
#undef PLAIT_MPI_UNSUPPORTED
};

constexpr std::string_view supported_extensions[] = {
#define PLAIT_MPI_FUNCTION(result, name, parameters)
#define PLAIT_MPIX_FUNCTION(result, name, parameters) "MPIX_" #name,
#include "plait/mpi_functions.h"
#undef PLAIT_MPIX_FUNCTION
#undef PLAIT_MPI_FUNCTION
};

bool matches_any(const std::string& name, std::initializer_list<const char*> patterns) {
  return std::ranges::any_of(
      patterns, [&](const char* pattern) { return fnmatch(pattern, name.c_str(), FNM_CASEFOLD) == 0; });
}

bool is_mpi_library(const std::string& name) {
  return matches_any(name, {"libmpi.so*", "libmpi_*", "libmpich*", "libmpicxx*", "libmpifort*"});
}

bool is_mpi_symbol(const std::string& name) {
  return matches_any(name, {"mpi_*", "pmpi_*", "mpix_*", "pmpix_*", "ompi_*", "__mpi_*", "_ZN3MPI*"});
}

// The same for a function, its profiling twin and its Fortran spellings.
std::string plain_name(const std::string& symbol) {
  const std::string name = lower_case(symbol.substr(0, symbol.find_last_not_of('_') + 1));
  return name.starts_with("pmpi") ? name.substr(1) : name;
}

// Whether Plait defines it only to fail. Of the vendors' extensions, it has those that became standard,
// and those of the API table.
bool is_placeholder(const std::string& symbol, const Names& defined) {
  const std::string name = plain_name(symbol);
  const auto is_it = [&](std::string_view function) { return lower_case(function) == name; };
  if (name.starts_with("mpix_")) {
    return std::ranges::none_of(supported_extensions, is_it) &&
           !matches_any(name, {"*query_*support", "mpix_delete_error_*"}) &&
           !(name.ends_with("_init") && defined.contains("MPI" + symbol.substr(symbol.find('_'))));
  }
  return std::ranges::any_of(unsupported_functions, is_it);
}

// Where the loader looks for a library that no RPATH names: LD_LIBRARY_PATH, and then the system's folders.
std::string loader_folders() {
  void* self = dlopen(nullptr, RTLD_LAZY);
  Dl_serinfo size{};
  checked(dlinfo(self, RTLD_DI_SERINFOSIZE, &size), "list the loader's folders");
  std::vector<Dl_serinfo> room(size.dls_size / sizeof size + 1, size);
  checked(dlinfo(self, RTLD_DI_SERINFO, room.data()), "list the loader's folders");
  std::string folders;
  for (const Dl_serpath& path : std::span(&room[0].dls_serpath[0], size.dls_cnt)) {
    folders.append(path.dls_name).append(":");
  }
  return folders + "/usr/local/lib";
}

class ProgramSurvey {
 public:
  explicit ProgramSurvey(const ElfFile& program) {
    add_user_file(program.path);
    for (const Dependency& library : dependencies_of(program, {{"LD_LIBRARY_PATH", loader_folders()}},
                                                     [](auto& name) { return !is_mpi_library(name); })) {
      if (is_mpi_library(library.name)) {
        add_mpi_library(library.name);
      } else if (library.path.empty()) {
        unread_.push_back(library.name);
      } else {
        add_user_file(library.path);
      }
    }
  }

  ProgramReport report(const std::string& name) const {
    std::string text;
    for (const auto& [title, libraries] : needed_) {
      text += fmt::format("{} needs {} ({}).\n", name, title, join(libraries, ", "));
    }
    if (!unread_.empty()) text += fmt::format("Not found, and so not checked: {}.\n", join(unread_, ", "));
    if (!unreplaced_.empty()) {
      return {
          text + fmt::format("{} needs {}, which Plait does not replace.\n", name, join(unreplaced_, ", ")),
          true};
    }
    if (needed_.empty()) {
      return {text + name + " links no MPI library dynamically. If it loads one later, name that module.\n"};
    }
    const std::vector<std::string> lacking = lacking_symbols();
    if (lacking.empty()) return {text + "Plait has every MPI function that it imports.\n"};
    return {text + fmt::format("It imports what Plait lacks:\n  {}\n", join(lacking, "\n  ")), true};
  }

 private:
  void add_user_file(const std::string& path) {
    const DynamicSymbols symbols = dynamic_symbols(path);
    for (const std::string& name : symbols.imported) {
      if (is_mpi_symbol(name)) importers_[name].push_back(path.substr(path.rfind('/') + 1));
    }
    add_definitions(symbols);
  }

  void add_mpi_library(const std::string& name) {
    for (const Interface& interface : interfaces) {
      const auto ours = read_elf(fmt::format("{}/{}/{}", prefix_, interface.folder, name));
      if (!ours) continue;
      needed_[interface.title].push_back(name);
      add_definitions(dynamic_symbols(ours->path));
      for (const Dependency& part : dependencies_of(*ours, {})) add_definitions(dynamic_symbols(part.path));
      return;
    }
    unreplaced_.push_back(name);
  }

  void add_definitions(const DynamicSymbols& symbols) {
    std::ranges::copy_if(symbols.defined, std::inserter(defined_, defined_.end()), is_mpi_symbol);
  }

  std::vector<std::string> lacking_symbols() const {
    std::vector<std::string> lines;
    for (const auto& [symbol, files] : importers_) {
      const bool is_absent = !defined_.contains(symbol);
      if (!is_absent && !is_placeholder(symbol, defined_)) continue;
      lines.push_back(fmt::format("{} (in {}): {}", symbol, join(files, ", "),
                                  is_absent ? "the loader will not find it" : "fails if it is called"));
    }
    return lines;
  }

  const std::string prefix_ = folder_of(folder_of(own_executable()));
  std::map<std::string_view, std::vector<std::string>> needed_;  // MPI libraries, by interface
  std::vector<std::string> unreplaced_;
  std::vector<std::string> unread_;
  std::map<std::string, std::vector<std::string>> importers_;  // files, by MPI symbol
  Names defined_;
};

}  // namespace

ProgramReport describe_program(const std::string& name, const Environment& environment) {
  const std::string path =
      real_path(name).empty() ? find_program(name, environment, current_directory()).value_or("") : name;
  if (path.empty()) fail("there is no file {}, here or on PATH", name);
  const auto program = read_elf(path);
  if (!program) fail("{} is not a readable 64-bit program or library; for a script, name what it runs", path);
  return ProgramSurvey(*program).report(name);
}

}  // namespace plait
