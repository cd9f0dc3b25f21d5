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

void write_fortran_declarations(const Table& table, const Path& project, const Path& headers) {
  const Path forms = project / "src/api/fortran";
  const Constants constants = constants_of(read_file(project / "include/mpi.h"));
  write_file(headers / "mpif.h", filled(forms / "mpif.h.in", {{"@constants@", f90_constants(constants)}}));
  write_file(headers / "plait/mpi_modules.f90",
             filled(forms / "mpi_modules.f90.in", {{"@handle_types@", handle_types()},
                                                   {"@f90_interfaces@", f90_interfaces(table)},
                                                   {"@f08_constants@", f08_constants(constants)},
                                                   {"@f08_interfaces@", f08_interfaces(table)}}));
}

void write_fortran_libraries(const Table& table, const Path& abi, const Path& sources) {
  const auto vendor_library = [&](Interface interface, const std::string& header) {
    return fortran_wrappers(table, interface) + handle_objects(constants_of(header), interface);
  };
  write_file(sources / "own_wrappers.inc", own_wrapper_heads(table));
  write_file(sources / "standard_wrappers.inc", fortran_wrappers(table, Interface::standard));
  write_file(sources / "mpich_wrappers.inc",
             vendor_library(Interface::mpich, read_file(abi / "mpich/mpi.h")));
  write_file(sources / "openmpi_wrappers.inc",
             vendor_library(Interface::openmpi,
                            read_file(abi / "openmpi/objects.h") + read_file(abi / "openmpi/mpi.h")));
}

void write_bindings(const Path& project, const Path& headers, const Path& sources) {
  const Path api = project / "src/api", table_path = api / "functions.txt";
  const Table table = parse_table(read_file(table_path), table_path.string());

  write_file(headers / "plait/mpi_prototypes.h", c_prototypes(table));
  write_file(headers / "plait/mpi_functions.h", function_list(table));
  write_file(sources / "entry_points.inc", entry_points(table));

  write_fortran_declarations(table, project, headers);
  write_fortran_libraries(table, api / "abi", sources);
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
