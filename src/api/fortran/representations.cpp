// Data representations whose functions are Fortran procedures.
#include <memory>

#include "api/fortran/arguments.hpp"
#include "api/fortran/callbacks.hpp"
#include "api/fortran/symbols.hpp"

namespace plait::fortran {

PLAIT_FORTRAN(Conversion_fn_null) {}  // only its address matters

namespace {

using ConversionProcedure = void(void* userbuf, MPI_Fint* datatype, MPI_Fint* count, void* filebuf,
                                 MPI_Offset* position, MPI_Aint* state, MPI_Fint* ierror);
using ExtentProcedure = void(MPI_Fint* datatype, MPI_Aint* extent, MPI_Aint* state, MPI_Fint* ierror);

struct RepresentationProcedures {
  ConversionProcedure* read;
  ConversionProcedure* write;
  ExtentProcedure* extent;
  MPI_Aint state;
};

template <ConversionProcedure* RepresentationProcedures::*procedure>
int convert_by(void* userbuf, MPI_Datatype datatype, int count, void* filebuf, MPI_Offset position,
               void* state) {
  auto& procedures = *static_cast<RepresentationProcedures*>(state);
  MPI_Fint handle = kind::datatype::to_fortran(datatype);
  MPI_Fint ierror = MPI_SUCCESS;
  (procedures.*procedure)(userbuf, &handle, &count, filebuf, &position, &procedures.state, &ierror);
  return ierror;
}

int find_extent(MPI_Datatype datatype, MPI_Aint* extent, void* state) {
  auto& procedures = *static_cast<RepresentationProcedures*>(state);
  MPI_Fint handle = kind::datatype::to_fortran(datatype);
  MPI_Fint ierror = MPI_SUCCESS;
  procedures.extent(&handle, extent, &procedures.state, &ierror);
  return ierror;
}

bool is_null_conversion(Procedure* procedure) {
  return procedure == reinterpret_cast<Procedure*>(fortran_conversion_fn_null);
}

}  // namespace

PLAIT_FORTRAN(Register_datarep) {
  // A representation is never freed.
  auto* procedures =
      new RepresentationProcedures{reinterpret_cast<ConversionProcedure*>(read_conversion_fn),
                                   reinterpret_cast<ConversionProcedure*>(write_conversion_fn),
                                   reinterpret_cast<ExtentProcedure*>(dtype_file_extent_fn), *extra_state};
  *ierror = PMPI_Register_datarep(
      as_string(datarep, datarep_length),
      is_null_conversion(read_conversion_fn) ? nullptr : convert_by<&RepresentationProcedures::read>,
      is_null_conversion(write_conversion_fn) ? nullptr : convert_by<&RepresentationProcedures::write>,
      find_extent, procedures);
  if (*ierror != MPI_SUCCESS) delete procedures;
}

}  // namespace plait::fortran
