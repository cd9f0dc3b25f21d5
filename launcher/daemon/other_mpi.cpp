#include "launcher/daemon/other_mpi.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "launcher/elf/elf_file.hpp"
#include "launcher/elf/mpi_names.hpp"
#include "launcher/system/paths.hpp"

namespace plait {
namespace {

message::Warning other_mpi_warning(std::string_view rank, std::string_view cause, std::string_view remedy) {
  return {
      "another MPI",
      fmt::format("mpirun: {} does not reach Plait: {}. If it starts that MPI, each rank may run as a job of "
                  "its own. {}; --abi none silences this note\n",
                  rank, cause, remedy),
      true};
}

message::Warning static_mpi_warning(const std::string& path, std::string_view rank) {
  return other_mpi_warning(rank, fmt::format("{} has another MPI linked in statically", path),
                           "Link it dynamically, or build it with Plait's mpicc");
}

}  // namespace

std::optional<message::Warning> warning_of_command(const FinalProgram& command,
                                                   const std::string& library_folder, std::string_view rank) {
  const std::optional<ElfFile>& program = command.file;
  if (!program) return std::nullopt;
  if (std::ranges::none_of(program->needed, may_be_mpi_library)) {
    if (auto warning = warning_of_file(program->path, rank)) return warning;
  }
  if (!command.has_no_variables || command.has_loader_variable) return std::nullopt;
  for (const Dependency& library : dependencies_of(*program, {})) {
    if (!may_be_mpi_library(library.name) || mpi_inside(library.path) != MpiInside::another) continue;
    return other_mpi_warning(rank, fmt::format("after env -i, {} loads {}", program->path, library.path),
                             fmt::format("Put LD_AUDIT={}{} behind env -i", library_folder, audit_library));
  }
  return std::nullopt;
}

std::optional<message::Warning> warning_of_file(const std::string& path, std::string_view rank) {
  if (mpi_inside(path) != MpiInside::another) return std::nullopt;
  if (!may_be_mpi_library(file_name_of(path))) return static_mpi_warning(path, rank);
  return other_mpi_warning(rank,
                           fmt::format("it has loaded {}, an MPI library that Plait does not replace", path),
                           "Build the program with Plait's mpicc, MPICH, Intel MPI, or Open MPI 3 or later");
}

message::Warning warning_of_unaudited_file(const std::string& path, std::string_view rank) {
  if (!may_be_mpi_library(file_name_of(path))) return static_mpi_warning(path, rank);
  return other_mpi_warning(rank, fmt::format("one of its processes runs with {}", path),
                           fmt::format("Set LD_AUDIT={}/lib{} behind env -i, or inside the container",
                                       folder_of(folder_of(own_executable())), audit_library));
}

}  // namespace plait
