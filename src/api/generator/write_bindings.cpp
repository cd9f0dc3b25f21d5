// Run by the build: writes the headers and sources that the API table stands for.

#include <filesystem>
#include <fstream>
#include <iostream>
#include <map>
#include <sstream>

#include "api/generator/c_binding.hpp"
#include "api/generator/fortran_constants.hpp"
#include "api/generator/fortran_interfaces.hpp"
#include "api/generator/fortran_wrappers.hpp"
#include "base/error.hpp"

namespace plait::generator {
namespace {

using Path = std::filesystem::path;

std::string read_file(const Path& path) {
  std::ifstream file(path);
  if (!file) fail("cannot read {}", path.string());
  std::ostringstream text;
  text << file.rdbuf();
  return text.str();
}

// A file that is right already keeps its time, so that nothing is compiled again for it.
void write_file(const Path& path, const std::string& text) {
  if (exists(path) && read_file(path) == text) return;
  if (!(std::ofstream(path) << text << std::flush)) fail("cannot write {}", path.string());
}

std::string filled(const Path& form, const std::map<std::string, std::string>& contents) {
  std::string text = read_file(form);
  for (const auto& [mark, content] : contents) {
    const std::size_t at = text.find(mark);
    if (at == text.npos) fail("{} has no {}", form.string(), mark);
    text.replace(at, mark.size(), content);
  }
  return text;
}

struct FortranWriter {
  void write_all() const {
    const Path abi = project / "src/api/abi";
    const Constants standard = constants_of(read_file(project / "include/mpi.h")),
                    mpich = with_keys_of_mpich(constants_of(read_file(abi / "mpich/mpi.h"))),
                    openmpi =
                        constants_of(read_file(abi / "openmpi/objects.h") + read_file(abi / "openmpi/mpi.h"));
    write_header(headers, standard, abi / "standard");
    write_header(headers / "plait/mpich", mpich, abi / "mpich");
    write_header(headers / "plait/openmpi", openmpi, abi / "standard");
    write_own_modules(standard);
    write_vendor_modules();

    write_file(sources / "own_wrappers.inc", own_wrapper_heads(table));
    write_file(sources / "standard_wrappers.inc", fortran_wrappers(table, Interface::standard));
    write_vendor_library("mpich_wrappers.inc", Interface::mpich, mpich);
    write_vendor_library("openmpi_wrappers.inc", Interface::openmpi, openmpi);
  }

  void write_header(const Path& folder, const Constants& constants, const Path& abi_folder) const {
    write_file(folder / "mpif.h",
               filled(forms / "mpif.h.in", {{"@constants@", f90_constants(constants)},
                                            {"@common_blocks@", read_file(abi_folder / "common_blocks.f")}}));
  }

  void write_own_modules(const Constants& constants) const {
    write_file(headers / "plait/mpi_modules.f90",
               filled(forms / "mpi_modules.f90.in", {{"@handle_types@", handle_types()},
                                                     {"@f90_interfaces@", f90_interfaces(table)},
                                                     {"@f08_constants@", f08_constants(constants)},
                                                     {"@f08_interfaces@", f08_interfaces(table)}}));
  }

  // They have no derived types.
  void write_vendor_modules() const {
    Table plain = table;
    std::erase_if(plain,
                  [](const Function& entry) { return entry.argument_of_kind("f08_status") != nullptr; });
    write_file(sources / "vendor_modules.f90",
               filled(forms / "vendor_modules.f90.in", {{"@f90_interfaces@", f90_interfaces(plain)}}));
  }

  void write_vendor_library(const char* name, Interface interface, const Constants& constants) const {
    write_file(sources / name, fortran_wrappers(table, interface) + handle_objects(constants, interface));
  }

  const Table& table;
  Path project, headers, sources;
  Path forms = project / "src/api/fortran";
};

void write_bindings(const Path& project, const Path& headers, const Path& sources) {
  const Path table_path = project / "src/api/functions.txt";
  const Table table = parse_table(read_file(table_path), table_path.string());

  write_file(headers / "plait/mpi_prototypes.h", c_prototypes(table));
  write_file(headers / "plait/mpi_functions.h", function_list(table));
  write_file(sources / "entry_points.inc", entry_points(table));
  FortranWriter{table, project, headers, sources}.write_all();
}

}  // namespace
}  // namespace plait::generator

int main(int argc, char** argv) try {
  if (argc != 4) plait::fail("usage: write_bindings PROJECT_FOLDER HEADER_FOLDER SOURCE_FOLDER");
  plait::generator::write_bindings(argv[1], argv[2], argv[3]);
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
