// The constants of an mpi.h, as Fortran has them.
#pragma once

#include "api/generator/fortran_symbols.hpp"

namespace plait::generator {

struct Constant {
  std::string name;
  long value;
  const ArgumentKind* handle = nullptr;  // null for a plain integer
  bool is_offset = false;
};
using Constants = std::vector<Constant>;

// The handles, sizes and enumerators of a C header. Open MPI's must follow the text of its objects.h.
Constants constants_of(std::string_view mpi_h);
// In MPICH, Fortran's predefined attribute keys are one more than C's.
Constants with_keys_of_mpich(Constants constants);

// Declarations in which handles are integers, in fixed and free form.
std::string f90_constants(const Constants& constants);
// Those in which handles have their types.
std::string f08_constants(const Constants& constants);
// The objects that a vendor's library has for the handles of its mpi_f08, as C++.
std::string handle_objects(const Constants& constants, Interface interface);

}  // namespace plait::generator
