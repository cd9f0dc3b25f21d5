#pragma once

#include <mpi.h>

namespace plait::fortran {

int as_keyval(const MPI_Fint* keyval);

// A value that Fortran sets appears to C as a pointer to an integer. Fortran sees an address that C set as an
// integer, but reads through it for the predefined keys.
void* attribute_for_c(MPI_Aint value);
MPI_Aint attribute_for_fortran(void* attribute, int keyval);

template <class Integer>
struct WrittenAttribute {
  ~WrittenAttribute() {
    if (*found) *fortran = static_cast<Integer>(attribute_for_fortran(attribute, as_keyval(keyval)));
  }
  operator void*() { return &attribute; }

  Integer* fortran;
  const MPI_Fint* keyval;
  const MPI_Fint* found;
  void* attribute = nullptr;
};

inline void* as_attribute(const MPI_Aint* value) { return attribute_for_c(*value); }
inline void* as_int_attribute(const MPI_Fint* value) { return attribute_for_c(*value); }

template <class Integer>
WrittenAttribute<Integer> as_written_attribute(Integer* value, const MPI_Fint* keyval, MPI_Fint* found) {
  *found = 0;  // in case the call fails
  return {value, keyval, found};
}

inline auto as_written_int_attribute(MPI_Fint* value, const MPI_Fint* keyval, MPI_Fint* found) {
  return as_written_attribute(value, keyval, found);
}

}  // namespace plait::fortran
