// Data representations whose functions are Fortran procedures.
#include <dlfcn.h>

#include <algorithm>
#include <array>

#include "api/fortran/arguments.hpp"
#include "api/fortran/callbacks.hpp"
#include "api/fortran/symbols.hpp"

namespace plait::fortran {

// Only the address of its entry point matters.
extern "C" Procedure fortran_conversion_fn_null;
PLAIT_FORTRAN(Conversion_fn_null) {}

namespace {

// The count is an MPI_Fint, or an MPI_Count in the _c form.
using ConversionProcedure = void(void* userbuf, MPI_Fint* datatype, void* count, void* filebuf,
                                 MPI_Offset* position, MPI_Aint* state, MPI_Fint* ierror);
using ExtentProcedure = void(MPI_Fint* datatype, MPI_Aint* extent, MPI_Aint* state, MPI_Fint* ierror);

struct RepresentationProcedures {
  ConversionProcedure* read;
  ConversionProcedure* write;
  ExtentProcedure* extent;
  MPI_Aint state;
};

template <class Number, ConversionProcedure* RepresentationProcedures::*procedure>
int convert_by(void* userbuf, MPI_Datatype datatype, Number count, void* filebuf, MPI_Offset position,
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

// A program that is not position-independent has addresses of its own for these, which the loader knows.
bool is_null_conversion(Procedure* procedure) {
  constexpr std::array symbols = {"mpi_conversion_fn_null_", "mpi_conversion_fn_null_c_",
                                  "__mpi_f08_callbacks_MOD_mpi_conversion_fn_null",
                                  "__mpi_f08_callbacks_MOD_mpi_conversion_fn_null_c"};
  const auto is_it = [=](const char* name) {
    return dlsym(RTLD_DEFAULT, name) == reinterpret_cast<void*>(procedure);
  };
  return procedure == fortran_conversion_fn_null || std::ranges::any_of(symbols, is_it);
}

template <class Number, class Register>
int register_procedures(Register c_function, const String& name, Procedure* read, Procedure* write,
                        Procedure* extent, MPI_Aint state) {
  // A representation is never freed.
  auto* procedures = new RepresentationProcedures{reinterpret_cast<ConversionProcedure*>(read),
                                                  reinterpret_cast<ConversionProcedure*>(write),
                                                  reinterpret_cast<ExtentProcedure*>(extent), state};
  const int code = c_function(
      name, is_null_conversion(read) ? nullptr : convert_by<Number, &RepresentationProcedures::read>,
      is_null_conversion(write) ? nullptr : convert_by<Number, &RepresentationProcedures::write>, find_extent,
      procedures);
  if (code != MPI_SUCCESS) delete procedures;
  return code;
}

}  // namespace

PLAIT_FORTRAN(Register_datarep) {
  return register_procedures<int>(c_function, as_string(datarep, datarep_length), read_conversion_fn,
                                  write_conversion_fn, dtype_file_extent_fn, *extra_state);
}

PLAIT_FORTRAN(Register_datarep_c) {
  return register_procedures<MPI_Count>(c_function, as_string(datarep, datarep_length), read_conversion_fn,
                                        write_conversion_fn, dtype_file_extent_fn, *extra_state);
}

}  // namespace plait::fortran
