#include "launcher/daemon/loader_choice.hpp"

#include <dirent.h>
#include <fcntl.h>

#include <algorithm>

#include "base/error.hpp"
#include "base/text.hpp"
#include "launcher/daemon/interpreter_modules.hpp"
#include "launcher/elf/elf_file.hpp"
#include "launcher/plan/command_line.hpp"
#include "launcher/system/paths.hpp"
#include "launcher/system/pipes.hpp"

namespace plait {
namespace {

constexpr std::string_view native_library = "libmpi_abi.so.1";

bool can_be_preloaded(std::string_view path) { return path.find_first_of(" :") == path.npos; }

std::string folder_of_abi(AbiChoice abi, const std::string& library_folder) {
  if (abi == AbiChoice::standard) return library_folder;
  return library_folder + (abi == AbiChoice::mpich ? "/plait/mpich" : "/plait/openmpi");
}

// Those under their run-time names, such as libmpi.so.12.
std::vector<std::string> libraries_of_abi(AbiChoice abi, const std::string& folder) {
  std::vector<std::string> paths;
  if (abi == AbiChoice::standard) {
    paths.push_back(resolve_path(folder, native_library));
  } else if (DIR* listing = opendir(folder.c_str())) {
    while (const dirent* entry = readdir(listing)) {
      const std::string_view name = entry->d_name;
      const std::size_t suffix = name.find(".so.");
      if (suffix != name.npos && parse_number<int>(name.substr(suffix + 4)))
        paths.push_back(resolve_path(folder, name));
    }
    closedir(listing);
  }
  if (paths.empty()) fail("--abi needs the libraries in {}, and there are none", folder);
  std::sort(paths.begin(), paths.end());
  return paths;
}

bool is_for_fortran(std::string_view library) {
  const std::string_view name = library.substr(library.rfind('/'));
  return name.find("fort") != name.npos || name.find("mpifh") != name.npos ||
         name.find("usempi") != name.npos;
}

struct SightedProgram {
  ElfFile file;
  bool is_wrapped;  // by something that may put another MPI first on LD_LIBRARY_PATH, as `module load` does
};

// The command itself, and what it may go on to run: programs among its arguments or in its text, and an
// interpreter's module for MPI.
class Sighting {
 public:
  Sighting(std::span<const std::string> arguments, const Environment& environment,
           const std::string& directory)
      : environment_(environment), directory_(directory) {
    constexpr std::size_t most_arguments = 32;
    for (const std::string& argument : arguments.first(std::min(arguments.size(), most_arguments))) {
      is_wrapped_ |= argument.find("LD_LIBRARY_PATH") != std::string::npos;
      const auto path = add_command(argument);
      if (path && !add_file(*path, is_wrapped_)) add_script(*path);
    }
  }

  std::span<const SightedProgram> programs() const { return programs_; }
  bool has_r() const { return has_r_; }

 private:
  bool add_file(const std::string& path, bool is_wrapped) {
    auto file = read_elf(path);
    if (!file) return false;
    programs_.push_back({*std::move(file), is_wrapped});
    return true;
  }

  // A wrapper may change PATH, so behind one only a path tells which interpreter runs.
  std::optional<std::string> add_command(const std::string& name) {
    has_r_ |= is_r(name);
    auto path = find_program(name, environment_, directory_);
    if (!path || (is_wrapped_ && name.find('/') == name.npos)) return path;
    if (const auto module = mpi_module_of(*path, environment_)) add_file(*module, is_wrapped_ || is_r(name));
    return path;
  }

  // Its interpreter, and the paths that it spells out, as in `exec /opt/code/solver "$@"`.
  void add_script(const std::string& script) {
    const FileDescriptor file(open(script.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
    const std::vector<std::string> lines = split(read_some(file.get()).value_or(""), "\n");
    if (!lines.empty() && lines.front().starts_with("#!")) {
      for (const std::string& word : split(lines.front().substr(2), " \t")) add_command(word);
    }
    is_wrapped_ = true;
    for (const std::string& line : lines) {
      if (line.starts_with('#')) continue;
      for (const std::string& word : split(line, " \t\"'=;&|()<>")) {
        has_r_ |= word != "R" && is_r(word);
        if (word.find('/') == std::string::npos) continue;
        add_command(word);
        add_file(resolve_path(directory_, word), true);
      }
    }
  }

  const Environment& environment_;
  const std::string& directory_;
  std::vector<SightedProgram> programs_;
  bool is_wrapped_ = false;
  bool has_r_ = false;
};

bool needs_mpi(const SightedProgram& program, const Environment& environment) {
  return std::ranges::any_of(dependencies_of(program.file, environment),
                             [](const Dependency& library) { return library.name.starts_with("libmpi"); });
}

// Plait's counterparts of the libraries that an RPATH would take, or a wrapper might, from another MPI.
std::vector<std::string> libraries_at_risk(const SightedProgram& program,
                                           const std::vector<std::string>& folders,
                                           const Environment& environment) {
  std::vector<std::string> paths;
  for (const Dependency& library : dependencies_of(program.file, environment)) {
    if (!library.name.starts_with("libmpi")) continue;
    for (const std::string& folder : folders) {
      std::string ours = resolve_path(folder, library.name);
      const std::string file = real_path(ours);
      const bool is_taken = library.through_rpath && file != real_path(library.path);
      const bool may_be_taken =
          program.is_wrapped && !library.name.ends_with("_abi.so.1") && can_be_preloaded(ours);
      if (!file.empty() && (is_taken || may_be_taken)) paths.push_back(std::move(ours));
    }
  }
  return paths;
}

std::string put_in_front(std::vector<std::string> paths, const Environment& environment,
                         std::string_view variable) {
  if (std::string present{value_of(environment, variable)}; !present.empty())
    paths.push_back(std::move(present));
  return join(paths, ":");
}

}  // namespace

Environment loader_variables(AbiChoice choice, const std::string& library_folder, const Program& program,
                             const Environment& environment, const std::string& directory) {
  if (choice == AbiChoice::none) return {};
  std::vector<std::string> folders;
  for (const AbiChoice abi : {AbiChoice::mpich, AbiChoice::openmpi, AbiChoice::standard}) {
    if (std::string folder = folder_of_abi(abi, library_folder); is_folder(folder))
      folders.push_back(std::move(folder));
  }
  Environment variables = {{"LD_LIBRARY_PATH", put_in_front(folders, environment, "LD_LIBRARY_PATH")}};

  std::vector<std::string> preloads;
  const Sighting sighting(program.arguments, environment, directory);
  if (choice != AbiChoice::automatic) {
    preloads = libraries_of_abi(choice, folder_of_abi(choice, library_folder));
    // Rmpi has functions of its own with Fortran's bare names, such as mpi_comm_rank.
    if (sighting.has_r()) std::erase_if(preloads, is_for_fortran);
  } else {
    for (const SightedProgram& sighted : sighting.programs()) {
      if (preloads.empty()) preloads = libraries_at_risk(sighted, folders, variables);
    }
  }
  const auto shows_its_mpi = [&](const SightedProgram& sighted) { return needs_mpi(sighted, variables); };
  if (preloads.empty() && !program.spawners_library.empty() &&
      std::ranges::none_of(sighting.programs(), shows_its_mpi))
    preloads = {program.spawners_library};
  if (preloads.empty()) return variables;
  if (!can_be_preloaded(library_folder)) {
    fail("this program needs LD_PRELOAD, which cannot name '{}'; move Plait to a path without blanks",
         library_folder);
  }
  // The user's own come first: a sanitizer's run-time library and a profiler both have to.
  if (std::string present{value_of(environment, "LD_PRELOAD")}; !present.empty()) {
    preloads.insert(preloads.begin(), std::move(present));
  }
  variables["LD_PRELOAD"] = join(preloads, ":");
  return variables;
}

}  // namespace plait
