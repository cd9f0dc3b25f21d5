// The kinds of argument that the API table names, and the type of each in every language.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace plait::generator {

// How C declares an argument.
enum class Passing {
  value,    // T, or T* if the call writes it, or T[] if it has a length
  address,  // const T*, or T* if the call writes it
  fixed,    // T, whatever the direction
};

struct ArgumentKind {
  bool is_in_fortran() const { return !f90.empty(); }

  std::string name;
  std::string c;
  std::string large_c;  // in the _c form, if it differs
  Passing passing = Passing::value;
  std::string c_brackets = "[]";

  std::string f90;  // in `use mpi`; empty if only C has the argument
  std::string f08;
  std::string large_f08;
  std::string bounds = "({})";  // of an array, around its length
  // A program may pass a constant such as MPI_STATUS_IGNORE, so Fortran cannot promise to write to it.
  bool has_sentinel = false;

  // What a Fortran wrapper's parameter points to, and the function of src/api/fortran that makes C's value of
  // it: as_NAME, or as_written_NAME. Without one, C takes the value as it is.
  std::string pointee = "MPI_Fint";
  std::string conversion;
  std::string f08_conversion;       // if mpi_f08 needs another
  bool converts_both_ways = false;  // as_NAME also serves if the call writes the argument
  bool is_handle = false;
};

const std::vector<ArgumentKind>& all_kinds();
// Throws if there is none.
const ArgumentKind& kind_named(std::string_view name);
// Null if it is no handle's.
const ArgumentKind* handle_with_type(std::string_view c_type);

}  // namespace plait::generator
