#pragma once

// What the names of libraries and symbols tell of a program's MPI. The audit library uses this too, so
// nothing here may allocate or throw.

#include <string_view>

namespace plait {

struct MpiInterface {
  std::string_view title;
  std::string_view folder;  // below Plait's lib
  std::string_view c_library;
};

inline constexpr MpiInterface mpich_interface{"the interface of MPICH and Intel MPI", "/plait/mpich",
                                              "libmpi.so.12"};
inline constexpr MpiInterface openmpi_interface{"the interface of Open MPI", "/plait/openmpi",
                                                "libmpi.so.40"};
inline constexpr MpiInterface standard_interface{"the MPI 5.0 standard ABI", "", "libmpi_abi.so.1"};
inline constexpr MpiInterface mpi_interfaces[] = {mpich_interface, openmpi_interface, standard_interface};

inline constexpr std::string_view audit_library = "/plait/audit.so";  // below Plait's lib

constexpr std::string_view file_name_of(std::string_view path) {
  path.remove_prefix(path.rfind('/') + 1);
  return path;
}

// It may also be a tool's, as libmpiP.so is, or the program's own.
constexpr bool may_be_mpi_library(std::string_view name) { return name.starts_with("libmpi"); }

constexpr bool is_cxx_bindings_library(std::string_view name) {
  return may_be_mpi_library(name) && name.find("cxx.so") != name.npos;
}

// A constant such as MPI::COMM_WORLD, or a way into MPI::Init. Other names prove nothing: Open MPI 4's header
// makes every C++ program import a few functions, and a program may have a namespace MPI of its own.
constexpr bool shows_use_of_cxx_bindings(std::string_view symbol) {
  constexpr std::string_view scope = "_ZN3MPI";
  if (!symbol.starts_with(scope)) return false;
  symbol.remove_prefix(scope.size());
  for (const std::string_view start :
       {"4InitEv", "4InitERiRPPc", "11Init_threadE", "20InitializeInterceptsE"}) {
    if (symbol.starts_with(start)) return true;
  }
  std::size_t length = 0;
  for (; !symbol.empty() && symbol.front() >= '0' && symbol.front() <= '9'; symbol.remove_prefix(1))
    length = 10 * length + (symbol.front() - '0');
  return symbol.size() == length + 1 &&
         symbol.find_first_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ_") == symbol.npos;
}

inline constexpr std::string_view cxx_bindings_refusal =
    " uses the MPI:: classes, which left the standard in MPI 3.0, and which Plait does not provide; change "
    "it "
    "to the C interface, or run it with the MPI that it was built for";

inline constexpr std::string_view two_interfaces_remedy =
    ". Calls that mix them fail; build all parts for one interface";

}  // namespace plait
