#include "api/generator/fortran_constants.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstdint>
#include <map>
#include <set>

#include "base/error.hpp"
#include "base/text.hpp"

namespace plait::generator {
namespace {

class ConstantReader {
 public:
  void read(const std::string& line) {
    const std::vector<std::string> words = split(line, " (),");
    if (line.starts_with("#define MPI_") || line.starts_with("#define MPIX_")) read_definition(words);
    for (std::size_t at = 0; at + 2 < words.size(); ++at) {
      if (words[at].starts_with("MPI_") && words[at + 1] == "=") add(words[at], words[at + 2], nullptr);
      if (line.starts_with("OMPI_OBJECT") && words[at] == "OMPI_OBJECT")
        known_[words.at(at + 3)].value = std::stol(words[at + 2]);
    }
  }

  Constants constants;

 private:
  // "#define NAME 7", "#define NAME MPI_OTHER" and "#define NAME ((MPI_Comm)0x100)".
  void read_definition(const std::vector<std::string>& words) {
    const ArgumentKind* handle = words.size() == 4 ? handle_with_type(words[2]) : nullptr;
    if (words.size() == 3 || handle != nullptr) add(words[1], words.back(), handle);
    if (words.size() == 4 && words[2] == "MPI_Offset")
      constants.push_back({.name = words[1], .value = std::stol(words[3]), .is_offset = true});
  }

  void add(const std::string& name, const std::string& value, const ArgumentKind* handle) {
    Constant constant{name, 0, handle};
    if (const auto other = known_.find(value); other != known_.end())
      constant = {name, other->second.value, handle != nullptr ? handle : other->second.handle};
    else if (std::isdigit(value[0]) || value[0] == '-')
      constant.value = std::int32_t(std::stol(value, nullptr, 0));
    else
      return;
    known_[name] = constant;
    if (name.starts_with("MPI_MAX_")) --constant.value;  // no terminator
    if (name.starts_with("MPI_F_")) {  // about a status, whose fields Fortran counts from one
      constant.name.erase(3, 2);
      constant.value += constant.name != "MPI_STATUS_SIZE";
    }
    if (!name.starts_with("MPI_T_")) constants.push_back(constant);
  }

  std::map<std::string, Constant> known_;
};

const char* integer_type(const Constant& constant) {
  return constant.is_offset ? "integer(MPI_OFFSET_KIND)" : "integer";
}

// MPICH's second is for Intel's compilers, and Open MPI's for its releases before 4.1.
Symbols handle_symbols(const std::string& name, Interface interface) {
  if (interface == Interface::mpich)
    return {"__mpi_f08_compile_constants_MOD_" + name, "mpi_f08_compile_constants_mp_" + name + "_"};
  return {"__mpi_f08_types_MOD_" + name,
          "ompi_f08_" + name.substr(0, name.size() - (name.ends_with("_t") ? 2 : 0))};
}

}  // namespace

Constants constants_of(std::string_view mpi_h) {
  ConstantReader reader;
  for (const std::string& line : split(mpi_h, "\n")) reader.read(line);
  return reader.constants;
}

Constants with_keys_of_mpich(Constants constants) {
  static const std::set<std::string> keys = {"MPI_TAG_UB",
                                             "MPI_HOST",
                                             "MPI_IO",
                                             "MPI_WTIME_IS_GLOBAL",
                                             "MPI_APPNUM",
                                             "MPI_UNIVERSE_SIZE",
                                             "MPI_LASTUSEDCODE",
                                             "MPI_WIN_BASE",
                                             "MPI_WIN_SIZE",
                                             "MPI_WIN_DISP_UNIT",
                                             "MPI_WIN_CREATE_FLAVOR",
                                             "MPI_WIN_MODEL",
                                             "MPIX_FT"};
  for (Constant& constant : constants) constant.value += keys.contains(constant.name) ? 1 : 0;
  return constants;
}

std::string f90_constants(const Constants& constants) {
  std::string text;
  for (const Constant& constant : constants) {
    const std::string definition = fmt::format("      parameter ({}={})", constant.name, constant.value);
    if (definition.size() > 72) fail("{} is too long for a line of Fortran's fixed form", constant.name);
    text += fmt::format("      {} {}\n{}\n", integer_type(constant), constant.name, definition);
  }
  return text;
}

std::string f08_constants(const Constants& constants) {
  std::string text;
  for (const Constant& constant : constants) {
    const ArgumentKind* handle = constant.handle;
    text += handle != nullptr ? fmt::format("  {}, parameter :: {} = {}({})\n", handle->f08, constant.name,
                                            handle->c, constant.value)
                              : fmt::format("  {}, parameter :: {} = {}\n", integer_type(constant),
                                            constant.name, constant.value);
  }
  return text;
}

std::string handle_objects(const Constants& constants, Interface interface) {
  std::string text;
  for (const Constant& constant : constants) {
    if (constant.handle == nullptr) continue;
    for (const std::string& symbol : handle_symbols(lower_case(constant.name), interface))
      text += fmt::format("PLAIT_HANDLE_OBJECT({}, {})\n", symbol, constant.value);
  }
  return text;
}

}  // namespace plait::generator
