#include "launcher/daemon/interpreter_modules.hpp"

#include <glob.h>

#include <vector>

#include "base/error.hpp"
#include "base/text.hpp"
#include "launcher/plan/command_line.hpp"
#include "launcher/system/paths.hpp"

namespace plait {
namespace {

std::string_view file_name_of(std::string_view path) { return path.substr(path.rfind('/') + 1); }

std::vector<std::string> matching_files(const std::string& pattern) {
  glob_t found{};
  std::vector<std::string> files;
  if (glob(pattern.c_str(), GLOB_BRACE, nullptr, &found) == 0)
    files.assign(found.gl_pathv, found.gl_pathv + found.gl_pathc);
  globfree(&found);
  return files;
}

// The folders are patterns, in the order of the interpreter's search. Among several files it chooses by
// itself.
std::optional<std::string> module_in(const std::vector<std::string>& folders, std::string_view file) {
  for (const std::string& folder : folders) {
    const std::vector<std::string> files = matching_files(fmt::format("{}/{}", folder, file));
    if (!files.empty()) return files.size() == 1 ? std::optional(files.front()) : std::nullopt;
  }
  return std::nullopt;
}

// A virtual environment's interpreter is a link, and its modules lie beside the link.
std::optional<std::string> mpi4py_of(const std::string& python, const Environment& environment) {
  const std::string prefix = folder_of(folder_of(python));
  const std::string version(file_name_of(real_path(python)));  // such as python3.11
  std::vector<std::string> folders = split(value_of(environment, "PYTHONPATH"), ":");
  if (access((prefix + "/pyvenv.cfg").c_str(), F_OK) != 0 && !environment.contains("PYTHONNOUSERSITE"))
    folders.push_back(fmt::format("{}/.local/lib/{}/site-packages", value_of(environment, "HOME"), version));
  folders.push_back(fmt::format("{}/local/lib/{}/dist-packages", prefix, version));
  for (const char* lib : {"lib", "lib64"})
    folders.push_back(fmt::format("{}/{}/{}/site-packages", prefix, lib, version));
  folders.push_back(prefix + "/lib/python3/dist-packages");
  return module_in(folders, "mpi4py/MPI.*so");
}

std::optional<std::string> rmpi_of(const std::string& r, const Environment& environment) {
  const std::string prefix = folder_of(folder_of(real_path(r)));  // R's home, or what holds it
  std::vector<std::string> folders =
      split(fmt::format("{}:{}:{}", value_of(environment, "R_LIBS"), value_of(environment, "R_LIBS_USER"),
                        value_of(environment, "R_LIBS_SITE")),
            ":");
  folders.push_back(fmt::format("{}/R/*-library/*", value_of(environment, "HOME")));
  for (const char* home : {"/local/lib/R", "/lib/R", "/lib64/R", ""})
    folders.push_back(prefix + home + "/{site-library,library}");
  return module_in(folders, "Rmpi/libs/Rmpi.so");
}

}  // namespace

bool is_r(std::string_view path) { return file_name_of(path) == "R" || file_name_of(path) == "Rscript"; }

std::optional<std::string> mpi_module_of(const std::string& interpreter, const Environment& environment) {
  if (is_r(interpreter)) return rmpi_of(interpreter, environment);
  return file_name_of(interpreter).starts_with("python") ? mpi4py_of(interpreter, environment) : std::nullopt;
}

}  // namespace plait
