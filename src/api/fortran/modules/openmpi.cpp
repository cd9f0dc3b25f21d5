// What Open MPI's mpif.h and modules need, besides the wrappers.
#include "api/fortran/modules/procedures.hpp"

#define PLAIT_SIZEOF_RANK(type, rank, bytes)                         \
  PLAIT_ALIAS(mpi_sizeof_##type##_##rank##_, fortran_sizeof_##bytes) \
  PLAIT_ALIAS(pmpi_sizeof_##type##_##rank##_, fortran_sizeof_##bytes)

// clang-format off
#define PLAIT_SIZEOF_TYPE(type, bytes)                                                                          \
  PLAIT_SIZEOF_RANK(type, scalar, bytes) PLAIT_SIZEOF_RANK(type, r1, bytes) PLAIT_SIZEOF_RANK(type, r2, bytes)  \
  PLAIT_SIZEOF_RANK(type, r3, bytes) PLAIT_SIZEOF_RANK(type, r4, bytes) PLAIT_SIZEOF_RANK(type, r5, bytes)      \
  PLAIT_SIZEOF_RANK(type, r6, bytes) PLAIT_SIZEOF_RANK(type, r7, bytes) PLAIT_SIZEOF_RANK(type, r8, bytes)      \
  PLAIT_SIZEOF_RANK(type, r9, bytes) PLAIT_SIZEOF_RANK(type, r10, bytes) PLAIT_SIZEOF_RANK(type, r11, bytes)    \
  PLAIT_SIZEOF_RANK(type, r12, bytes) PLAIT_SIZEOF_RANK(type, r13, bytes) PLAIT_SIZEOF_RANK(type, r14, bytes)   \
  PLAIT_SIZEOF_RANK(type, r15, bytes)
// clang-format on

PLAIT_SIZEOF_TYPE(character, 1)
PLAIT_SIZEOF_TYPE(logical, 4)
PLAIT_SIZEOF_TYPE(int8, 1)
PLAIT_SIZEOF_TYPE(int16, 2)
PLAIT_SIZEOF_TYPE(int32, 4)
PLAIT_SIZEOF_TYPE(int64, 8)
PLAIT_SIZEOF_TYPE(real32, 4)
PLAIT_SIZEOF_TYPE(real64, 8)
PLAIT_SIZEOF_TYPE(real128, 16)
PLAIT_SIZEOF_TYPE(complex32, 8)
PLAIT_SIZEOF_TYPE(complex64, 16)
PLAIT_SIZEOF_TYPE(complex128, 32)

// Open MPI 5 moved the types to a module that `use mpi` shares.
#define PLAIT_HANDLE_TYPE_IN(module, kind)                                    \
  PLAIT_MODULE_PROCEDURE(module, ompi_##kind##_op_eq, fortran_handles_equal)  \
  PLAIT_MODULE_PROCEDURE(module, ompi_##kind##_op_ne, fortran_handles_differ) \
  PLAIT_MODULE_TYPE(module, kind, MPI_Fint)
#define PLAIT_HANDLE_TYPE(kind) \
  PLAIT_HANDLE_TYPE_IN(mpi_f08_types, kind) PLAIT_HANDLE_TYPE_IN(mpi_types, kind)

PLAIT_FOR_EACH_HANDLE(PLAIT_HANDLE_TYPE)
PLAIT_MODULE_TYPE(mpi_f08_types, status, MPI_Status)
PLAIT_MODULE_TYPE(mpi_types, status, MPI_Status)

// Only Fortran has this name for MPI_CXX_FLOAT_COMPLEX.
PLAIT_HANDLE_OBJECT(__mpi_f08_types_MOD_mpi_cxx_complex, 55)
PLAIT_HANDLE_OBJECT(ompi_f08_mpi_cxx_complex, 55)
