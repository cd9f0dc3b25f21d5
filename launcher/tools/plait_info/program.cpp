// Compares what a program and its libraries import with what Plait's libraries define.

#include <fnmatch.h>

#include <algorithm>
#include <map>
#include <set>

#include "base/error.hpp"
#include "base/text.hpp"
#include "launcher/elf/elf_file.hpp"
#include "launcher/elf/mpi_names.hpp"
#include "launcher/system/paths.hpp"
#include "launcher/tools/plait_info/parts.hpp"

namespace plait {
namespace {

bool is_mpi_symbol(const std::string& name) {
  constexpr const char* patterns[] = {"mpi_*",  "pmpi_*",  "mpi[rx]_*", "pmpi[rx]_*",
                                      "ompi_*", "__mpi_*", "_ZN3MPI*",  "_ZNK3MPI*"};
  return std::ranges::any_of(
      patterns, [&](const char* pattern) { return fnmatch(pattern, name.c_str(), FNM_CASEFOLD) == 0; });
}

class ProgramSurvey {
 public:
  ProgramSurvey(const ElfFile& program, const Environment& environment) : path_(program.path) {
    add_user_file(program.path);
    const auto is_not_replaced = [this](std::string_view name) { return interface_with(name) == nullptr; };
    for (const Dependency& library : dependencies_of(program, environment, is_not_replaced)) {
      if (const MpiInterface* interface = interface_with(library.name)) {
        add_plaits_library(*interface, library.name);
      } else if (library.name.starts_with("libmpi.so") ||
                 (may_be_mpi_library(library.name) && mpi_inside(library.path) == MpiInside::another)) {
        unreplaced_.push_back(library.name);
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
    if (const std::string obstacle = first_obstacle(name); !obstacle.empty())
      return {text + obstacle + "\n", true};
    if (needed_.empty()) {
      return {text + name + " links no MPI library dynamically. If it loads one later, name that module.\n"};
    }
    return {text + "Plait has every MPI function that it imports.\n"};
  }

 private:
  std::string path_of(const MpiInterface& interface, std::string_view library) const {
    return fmt::format("{}{}/{}", library_folder_, interface.folder, library);
  }

  const MpiInterface* interface_with(std::string_view library) const {
    for (const MpiInterface& interface : mpi_interfaces) {
      if (may_be_mpi_library(library) && !real_path(path_of(interface, library)).empty()) return &interface;
    }
    return nullptr;
  }

  void add_user_file(const std::string& path) {
    const DynamicSymbols symbols = dynamic_symbols(path);
    for (const std::string& name : symbols.imported) {
      if (is_mpi_symbol(name)) importers_[name].emplace_back(file_name_of(path));
    }
    add_definitions(symbols);
  }

  void add_plaits_library(const MpiInterface& interface, const std::string& name) {
    needed_[interface.title].push_back(name);
    const ElfFile ours = read_elf(path_of(interface, name)).value_or(ElfFile());
    add_definitions(dynamic_symbols(ours.path));
    for (const Dependency& part : dependencies_of(ours, {})) add_definitions(dynamic_symbols(part.path));
  }

  void add_definitions(const DynamicSymbols& symbols) {
    std::ranges::copy_if(symbols.defined, std::inserter(defined_, defined_.end()), is_mpi_symbol);
  }

  // Empty if there is none.
  std::string first_obstacle(const std::string& name) const {
    if (!unreplaced_.empty())
      return fmt::format("{} needs {}, which Plait does not replace.", name, join(unreplaced_, ", "));
    if (needed_.empty())
      return mpi_inside(path_) == MpiInside::another
                 ? name + " has an MPI linked in statically, which Plait cannot replace."
                 : "";
    if (needed_.size() > 1) return fmt::format("These would be in one process{}.", two_interfaces_remedy);

    std::string lacking;
    for (const auto& [symbol, files] : importers_) {
      if (defined_.contains(symbol)) continue;
      if (shows_use_of_cxx_bindings(symbol)) return fmt::format("{}{}.", files.front(), cxx_bindings_refusal);
      lacking += fmt::format("\n  {} (in {})", symbol, join(files, ", "));
    }
    return lacking.empty() ? "" : "It imports what Plait lacks:" + lacking;
  }

  const std::string library_folder_ = folder_of(folder_of(own_executable())) + "/lib";
  std::string path_;
  std::map<std::string_view, std::vector<std::string>> needed_;  // MPI libraries, by interface
  std::vector<std::string> unreplaced_;
  std::vector<std::string> unread_;
  std::map<std::string, std::vector<std::string>> importers_;  // files, by MPI symbol
  std::set<std::string> defined_;
};

}  // namespace

ProgramReport describe_program(const std::string& name, const Environment& environment) {
  const std::string path =
      real_path(name).empty() ? find_program(name, environment, current_directory()).value_or("") : name;
  if (path.empty()) fail("there is no file {}, here or on PATH", name);
  const auto program = read_elf(path);
  if (!program) fail("{} is not a readable 64-bit program or library; for a script, name what it runs", path);
  return ProgramSurvey(*program, environment).report(name);
}

}  // namespace plait
