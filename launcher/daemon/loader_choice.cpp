#include "launcher/daemon/loader_choice.hpp"

#include <algorithm>
#include <set>

#include "base/error.hpp"
#include "base/text.hpp"
#include "launcher/elf/elf_file.hpp"
#include "launcher/elf/mpi_names.hpp"
#include "launcher/plan/command_line.hpp"
#include "launcher/system/paths.hpp"

namespace plait {
namespace {

// Whether it starts with Plait's libraries, of one interface, and shows no sign of loading more.
bool reaches_plait_unaided(const FinalProgram& command, const std::vector<std::string>& folders,
                           const Environment& environment) {
  const std::optional<ElfFile>& program = command.file;
  if (!program || command.has_loader_variable) return false;
  std::set<std::string> folders_in_use;
  for (const Dependency& library : dependencies_of(*program, environment, std::not_fn(may_be_mpi_library))) {
    if (library.path.empty() || library.name.starts_with("libpython") ||
        is_cxx_bindings_library(library.name))
      return false;
    if (!may_be_mpi_library(file_name_of(library.name))) continue;
    const auto folder = std::ranges::find_if(folders, [&](const std::string& candidate) {
      return real_path(resolve_path(candidate, file_name_of(library.name))) == real_path(library.path);
    });
    if (folder == folders.end()) return false;
    folders_in_use.insert(*folder);
  }
  return folders_in_use.size() == 1 &&
         std::ranges::count(dynamic_symbols(program->path).imported, "dlopen") == 0;
}

// Only the C library. Fortran's bare names, such as mpi_comm_rank, would replace a module's own functions.
std::string library_to_preload(AbiChoice choice, const std::string& library_folder) {
  const MpiInterface& interface = choice == AbiChoice::mpich     ? mpich_interface
                                  : choice == AbiChoice::openmpi ? openmpi_interface
                                                                 : standard_interface;
  std::string path = fmt::format("{}{}/{}", library_folder, interface.folder, interface.c_library);
  if (real_path(path).empty()) fail("--abi needs {}, and there is no such file", path);
  if (path.find_first_of(" :") != path.npos)
    fail("--abi needs LD_PRELOAD, which cannot name '{}'; move Plait to a path without blanks", path);
  return path;
}

std::string colon_list(std::string_view first, std::string_view second) {
  return fmt::format("{}{}{}", first, first.empty() || second.empty() ? "" : ":", second);
}

Environment audit_variables(const std::string& library_folder, const Environment& environment) {
  const std::string auditor = library_folder + std::string(audit_library);
  if (real_path(auditor).empty() || auditor.find(':') != auditor.npos) return {};
  std::vector<std::string> auditors = split(value_of(environment, "LD_AUDIT"), ":");
  std::erase_if(auditors,
                [](const std::string& path) { return path.ends_with(audit_library); });  // an outer mpirun's
  Environment variables = {{"LD_AUDIT", colon_list(join(auditors, ":"), auditor)}};
  if (const std::string file = library_folder + "/plait/audit.supp"; file.find(' ') == file.npos)
    variables["VALGRIND_OPTS"] =
        trim(fmt::format("--suppressions={} {}", file, value_of(environment, "VALGRIND_OPTS")));
  return variables;
}

}  // namespace

Environment loader_variables(AbiChoice choice, const std::string& library_folder, const FinalProgram& command,
                             const Environment& environment) {
  if (choice == AbiChoice::none) return {};
  const auto users = [&](std::string_view name) { return value_of(environment, name); };
  std::vector<std::string> folders;
  for (const MpiInterface& interface : mpi_interfaces) {
    if (std::string folder = library_folder + std::string(interface.folder); is_folder(folder))
      folders.push_back(std::move(folder));
  }
  Environment variables = {{"LD_LIBRARY_PATH", colon_list(join(folders, ":"), users("LD_LIBRARY_PATH"))}};

  const bool needs_audit = choice != AbiChoice::automatic ||
                           users("LD_PRELOAD").find("libmpi") != std::string::npos ||
                           !reaches_plait_unaided(command, folders, variables);
  // A container would get the variable, but perhaps not the file.
  if (needs_audit && !command.is_in_container) variables.merge(audit_variables(library_folder, environment));
  if (choice == AbiChoice::automatic) return variables;

  // The user's own come first, as a profiler has to.
  variables["LD_PRELOAD"] = colon_list(users("LD_PRELOAD"), library_to_preload(choice, library_folder));
  // AddressSanitizer wants to precede all that might replace malloc. Plait does not.
  variables["ASAN_OPTIONS"] = colon_list("verify_asan_link_order=0", users("ASAN_OPTIONS"));
  return variables;
}

}  // namespace plait
